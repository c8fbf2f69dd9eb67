#include "cuda/rows.cuh"
#include "ops/project.h"
#include "ops/segment_matmul.h"

namespace dglpool::cuda {

template <class T> void run(Context& ctx, const Project<T>& job) {
  dot_rows(
      ctx, RowDots<T>{job.rows * job.count, 1, job.width, job.values, job.vectors, job.out},
      [=] __device__(Index i, Index) { return Term<Index>{i / job.count * job.width, i % job.count * job.width}; });
}

// Both gradients are dense products over one segment of all the rows.
template <class T> void run(Context& ctx, const ProjectBackward<T>& job) {
  Index* offsets = ctx.scratch<Index>(2);
  each(ctx, 2, [=] __device__(Index i) { offsets[i] = i * job.rows; });
  const Segments all{offsets, 1, job.rows, "rows"};
  run(ctx, SegmentOuter<T>{all, job.count, job.width, job.grad, job.values, job.grad_vectors});
  if (job.grad_values)
    run(ctx, SegmentMatmul<T>{all, job.count, job.width, false, job.grad, job.vectors, job.grad_values});
}

DGLPOOL_INSTANTIATE(Project);
DGLPOOL_INSTANTIATE(ProjectBackward);

}  // namespace dglpool::cuda
