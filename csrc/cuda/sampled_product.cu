#include "cuda/checks.cuh"
#include "cuda/sampled_product.cuh"

namespace dglpool::cuda {

template <class T> void run(Context& ctx, const SampledProduct<T>& job) {
  check(ctx, job.left);
  check(ctx, job.middle);
  check(ctx, job.right);
  check(ctx, job.wanted);
  multiply_sparsely(ctx, job, job.middle.num_columns, [] __device__(Index) { return Index{0}; });
}

DGLPOOL_INSTANTIATE(SampledProduct);

}  // namespace dglpool::cuda
