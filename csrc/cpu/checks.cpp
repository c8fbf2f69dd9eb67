#include "cpu/checks.h"

#include "common/paths.h"
#include "cpu/parallel.h"

namespace dglpool::cpu {
namespace {

// Sweeps without branches, and looks for the culprit only when there is one.
template <class IsBad, class Report>
void check_each(const Context& ctx, Index count, const IsBad& is_bad, const Report& report) {
  parallel_for(ctx, count, count / 4, [&](Index begin, Index end) {
    const IsBad test = is_bad;
    Index bad = 0;
    for (Index i = begin; i < end; ++i) bad |= test(i);
    for (Index i = begin; bad && i < end; ++i) {
      if (test(i)) report(i);
    }
  });
}

}  // namespace

void check(const Context& ctx, const Segments& segments) {
  const Index* offsets = segments.offsets;
  require(offsets[0] == 0, segments.name, " must start at 0, but starts at ", offsets[0], ".");
  require(offsets[segments.count] == segments.total, segments.name, " must end at the number of rows that it divides, ",
          segments.total, ", but ends at ", offsets[segments.count], ".");
  check_each(
      ctx, segments.count, [=](Index i) { return offsets[i] > offsets[i + 1]; },
      [&](Index i) {
        fail(segments.name, " must not decrease, but falls from ", offsets[i], " to ", offsets[i + 1], " at position ",
             i + 1, ".");
      });
}

void check(const Context& ctx, const Pattern& pattern) {
  check(ctx, pattern.rows);
  check_ids(ctx, pattern.columns, pattern.rows.total, 0, pattern.num_columns, "indices");
}

void check_simple_graph(const Context& ctx, const Pattern& graph) {
  check(ctx, graph);
  parallel_for(ctx, graph.rows.count, 2 * graph.rows.total, [&](Index first, Index last) {
    for (Index row = first; row < last; ++row) {
      for (Index entry = graph.rows.begin(row); entry < graph.rows.end(row); ++entry) {
        require(is_simple_entry(graph, row, entry),
                "Each row of indices must be sorted, distinct and free of self-loops, but row ", row,
                " is not. dglpool.sample_subtrees takes any DGLGraph.");
      }
    }
  });
}

void check_ids(const Context& ctx, const Index* ids, Index count, Index lowest, Index end, const char* name) {
  check_each(
      ctx, count, [=](Index i) { return (ids[i] < lowest) | (ids[i] >= end); },
      [&](Index i) {
        fail(name, " must be from ", lowest, " to ", end - 1, ", but position ", i, " holds ", ids[i], ".");
      });
}

template <class T> void check_weights(const Context& ctx, const Matrix<T>& matrix) {
  const T* weights = matrix.weights;
  check_each(
      ctx, matrix.rows.total, [=](Index i) { return weights[i] < 0; },
      [&](Index i) { fail("weights must not be negative, but position ", i, " holds ", weights[i], "."); });
}

void fail_crossing_edge(Index target) {
  fail("An edge into node ", target,
       " comes from another graph of the batch, so batch_num_nodes does not fit the edges. Build batches with "
       "dgl.batch.");
}

std::vector<Index> places_of(const Context& ctx, const Index* rows, Index count, Index end) {
  check_ids(ctx, rows, count, 0, end, "rows");
  std::vector<Index> places(end, -1);
  for (Index i = 0; i < count; ++i) {
    require(places[rows[i]] < 0, "rows must be distinct, but ", rows[i], " is there twice.");
    places[rows[i]] = i;
  }
  return places;
}

template void check_weights(const Context&, const Matrix<float>&);
template void check_weights(const Context&, const Matrix<double>&);

}  // namespace dglpool::cpu
