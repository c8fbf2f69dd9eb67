#include "ops/compress_edges.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "cpu/checks.h"

namespace dglpool::cpu {
namespace {

// Walking the rows in order meets each column's entries in order, so one cursor a row is enough.
bool is_symmetric(const Index* indptr, const Index* indices, const float* counts, Index nodes) {
  std::vector<Index> cursors(indptr, indptr + nodes);
  for (Index row = 0; row < nodes; ++row) {
    for (Index entry = indptr[row]; entry < indptr[row + 1]; ++entry) {
      const Index column = indices[entry], mirror = cursors[column]++;
      if (mirror >= indptr[column + 1] || indices[mirror] != row || counts[mirror] != counts[entry]) return false;
    }
  }
  return true;
}

}  // namespace

CompressedEdges compress_edges(Context& ctx, const Index* sources, const Index* targets, Index edges, Segments graphs,
                               Loops loops, bool locate_edges) {
  const Index nodes = graphs.total;
  check(ctx, graphs);
  check_ids(ctx, sources, edges, 0, nodes, "sources");
  check_ids(ctx, targets, edges, 0, nodes, "targets");

  std::vector<Index> starts(nodes + 2), grouped(edges);
  for (Index edge = 0; edge < edges; ++edge) ++starts[targets[edge] + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (Index edge = 0; edge < edges; ++edge) grouped[starts[targets[edge] + 1]++] = sources[edge];

  const Tensor indptr_tensor = ctx.empty(DType::kInt64, {nodes + 1});
  Index* indptr = indptr_tensor.data<Index>();
  indptr[0] = 0;
  for (Index graph = 0; graph < graphs.count; ++graph) {
    for (Index node = graphs.begin(graph); node < graphs.end(graph); ++node) {
      Index *begin = grouped.data() + starts[node], *end = grouped.data() + starts[node + 1];
      if (!std::is_sorted(begin, end)) std::sort(begin, end);
      if (begin < end && (*begin < graphs.begin(graph) || end[-1] >= graphs.end(graph))) fail_crossing_edge(node);
      Index distinct = 0, has_loop = 0;
      for (Index previous = -1; begin < end; previous = *begin++) {
        distinct += *begin != previous;
        has_loop |= *begin == node;
      }
      indptr[node + 1] = indptr[node] + distinct + (loops == Loops::kKeep ? 0 : (loops == Loops::kAdd) - has_loop);
    }
  }

  const Tensor indices_tensor = ctx.empty(DType::kInt64, {indptr[nodes]}),
               counts_tensor = ctx.empty(DType::kFloat32, {indptr[nodes]});
  Index* indices = indices_tensor.data<Index>();
  float* counts = counts_tensor.data<float>();
  for (Index node = 0, entry = 0; node < nodes; ++node) {
    const auto append = [&](Index column, Index count) {
      indices[entry] = column;
      counts[entry++] = float(count);
    };
    bool needs_loop = loops == Loops::kAdd;
    for (Index i = starts[node], end = starts[node + 1]; i < end;) {
      const Index source = grouped[i], first = i;
      while (++i < end && grouped[i] == source) {
      }
      if (needs_loop && source > node) append(node, 1);
      needs_loop &= source < node;
      if (source != node || loops != Loops::kDrop) append(source, i - first);
    }
    if (needs_loop) append(node, 1);
  }

  const Tensor places_tensor = ctx.empty(DType::kInt64, {locate_edges ? edges : 0});
  Index* places = places_tensor.data<Index>();
  for (Index edge = 0; locate_edges && edge < edges; ++edge) {
    const Index row = targets[edge], begin = indptr[row];
    const bool dropped = loops == Loops::kDrop && sources[edge] == row;
    places[edge] = dropped ? -1 : begin + count_up_to(indices + begin, indptr[row + 1] - begin, sources[edge]) - 1;
  }
  return {indptr_tensor, indices_tensor, counts_tensor, places_tensor, is_symmetric(indptr, indices, counts, nodes)};
}

}  // namespace dglpool::cpu
