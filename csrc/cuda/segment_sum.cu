#include "cuda/checks.cuh"
#include "cuda/rows.cuh"
#include "ops/segment_sum.h"

namespace dglpool::cuda {

template <class T> void run(Context& ctx, const SegmentSum<T>& job) {
  check(ctx, job.segments);
  sum_rows(
      ctx, RowSums<T>{job.segments, 1, 1, job.width, job.values, job.out},
      [=] __device__(Index segment, Index row, Index, Index) { return Term<T>{job.scale(segment), row * job.width}; });
}

template <class T> void run(Context& ctx, const SegmentBroadcast<T>& job) {
  check(ctx, job.segments);
  each(ctx, job.segments.total * job.width, [=] __device__(Index i) {
    const Index segment = job.segments.containing(i / job.width);
    job.out[i] = job.values[segment * job.width + i % job.width] * job.scale(segment);
  });
}

DGLPOOL_INSTANTIATE(SegmentSum);
DGLPOOL_INSTANTIATE(SegmentBroadcast);

}  // namespace dglpool::cuda
