#include "ops/surviving_edges.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "cpu/checks.h"

namespace dglpool::cpu {

SurvivingEdges surviving_edges(Context& ctx, const Index* sources, const Index* targets, Index edges, Segments graphs,
                               const Index* kept, Index num_kept) {
  check(ctx, graphs);
  check_ids(ctx, sources, edges, 0, graphs.total, "sources");
  check_ids(ctx, targets, edges, 0, graphs.total, "targets");
  const std::vector<Index> renumbered = places_of(ctx, kept, num_kept, graphs.total);
  std::vector<Index> graph_of(graphs.total), survivors(edges + 1);
  for (Index graph = 0; graph < graphs.count; ++graph)
    std::fill_n(graph_of.data() + graphs.begin(graph), graphs.length(graph), graph);
  Index total = 0;
  for (Index edge = 0; edge < edges; ++edge) {
    if (graph_of[sources[edge]] != graph_of[targets[edge]]) fail_crossing_edge(targets[edge]);
    survivors[total] = edge;
    total += (renumbered[sources[edge]] | renumbered[targets[edge]]) >= 0;
  }
  const auto by_graph = [&](Index a, Index b) { return graph_of[targets[a]] < graph_of[targets[b]]; };
  if (!std::is_sorted(survivors.data(), survivors.data() + total, by_graph))
    std::stable_sort(survivors.data(), survivors.data() + total, by_graph);

  const auto ids = [&](Index count) { return ctx.empty(DType::kInt64, {count}); };
  const SurvivingEdges result{ids(total), ids(total), ids(total), ids(graphs.count)};
  Index *new_sources = std::get<0>(result).data<Index>(), *new_targets = std::get<1>(result).data<Index>();
  Index* counts = std::get<3>(result).data<Index>();
  std::copy_n(survivors.data(), total, std::get<2>(result).data<Index>());
  std::fill_n(counts, graphs.count, 0);
  for (Index i = 0; i < total; ++i) {
    new_sources[i] = renumbered[sources[survivors[i]]];
    new_targets[i] = renumbered[targets[survivors[i]]];
    ++counts[graph_of[targets[survivors[i]]]];
  }
  return result;
}

}  // namespace dglpool::cpu
