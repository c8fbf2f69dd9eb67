#include "common/paths.h"
#include "cuda/checks.cuh"

namespace dglpool::cuda {
namespace {

__device__ void check_offset(const Segments& segments, Index i) {
  assert((i > 0 || segments.offsets[0] == 0) && "offsets and indptr must start at 0");
  assert((i != segments.count || segments.offsets[i] == segments.total) && "offsets must end at the number of rows");
  assert((i >= segments.count || segments.begin(i) <= segments.end(i)) && "offsets and indptr must not decrease");
}

__device__ void check_id(Index id, Index lowest, Index end) {
  assert(id >= lowest && id < end && "an index is out of range");
}

}  // namespace

void check(const Context& ctx, const Segments& segments) {
  each(ctx, segments.count + 1, [=] __device__(Index i) { check_offset(segments, i); });
}

void check(const Context& ctx, const Pattern& pattern) {
  each(ctx, greater(pattern.rows.count + 1, pattern.rows.total), [=] __device__(Index i) {
    check_offset(pattern.rows, i);
    if (i < pattern.rows.total) check_id(pattern.columns[i], 0, pattern.num_columns);
  });
}

void check_simple_graph(const Context& ctx, const Pattern& graph) {
  check(ctx, graph);
  each(ctx, graph.rows.total, [=] __device__(Index entry) {
    assert(is_simple_entry(graph, graph.rows.containing(entry), entry) &&
           "each row of indices must be sorted, distinct and free of self-loops");
  });
}

void check_ids(const Context& ctx, const Index* ids, Index count, Index lowest, Index end) {
  each(ctx, count, [=] __device__(Index i) { check_id(ids[i], lowest, end); });
}

template <class T> void check_weights(const Context& ctx, const Matrix<T>& matrix) {
  each(ctx, matrix.rows.total,
       [=] __device__(Index i) { assert(!(matrix.weights[i] < 0) && "weights must not be negative"); });
}

const Index* places_of(Context& ctx, const Index* rows, Index count, Index end) {
  check_ids(ctx, rows, count, 0, end);
  Counter* places = filled_with_bytes<Counter>(ctx, end, 0xff);
  each(ctx, count, [=] __device__(Index i) {
    const Counter previous = atomicExch(places + rows[i], Counter(i));
    assert(Index(previous) < 0 && "rows must be distinct");
  });
  return reinterpret_cast<const Index*>(places);
}

template void check_weights(const Context&, const Matrix<float>&);
template void check_weights(const Context&, const Matrix<double>&);

}  // namespace dglpool::cuda
