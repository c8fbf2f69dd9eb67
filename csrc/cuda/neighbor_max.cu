#include "cuda/checks.cuh"
#include "cuda/reduce.cuh"
#include "cuda/sorting.cuh"
#include "ops/neighbor_max.h"

namespace dglpool::cuda {
namespace {

template <class T> struct LargestNeighbor {
  using State = T;
  static constexpr bool kEachItem = false;
  NeighborMax<T> job;

  __device__ T start() const { return -infinity<T>(); }
  __device__ void merge(T& largest, T other) const { largest = greater_or_nan(largest, other); }
  __device__ void add(T& largest, Index, Index entry, Index column) const {
    merge(largest, job.values[job.pattern.columns[entry] * job.width + column]);
  }
  __device__ void finish(T largest, Index row, Index column) const {
    job.out[row * job.width + column] = job.pattern.rows.length(row) ? largest : T(0);
  }
};

template <class T> __device__ bool is_largest(const NeighborMaxBackward<T>& job, Index row, Index node, Index column) {
  return job.values[node * job.width + column] == job.largest[row * job.width + column];
}

}  // namespace

template <class T> void run(Context& ctx, const NeighborMax<T>& job) {
  check(ctx, job.pattern);
  reduce(ctx, job.pattern.rows, job.width, LargestNeighbor<T>{job});
}

template <class T> void run(Context& ctx, const NeighborMaxBackward<T>& job) {
  const Index width = job.width;
  check(ctx, job.pattern);
  T* shares = ctx.scratch<T>(job.pattern.rows.count * width);
  sum_terms<T>(
      ctx, job.pattern.rows, width,
      [=] __device__(Index row, Index entry, Index c) {
        return T(is_largest(job, row, job.pattern.columns[entry], c));
      },
      [=] __device__(Index row, Index c, T ties) { shares[row * width + c] = job.grad[row * width + c] / ties; });
  const Transposed transposed = transpose(ctx, job.pattern);
  sum_terms<T>(
      ctx, transposed.rows, width,
      [=] __device__(Index node, Index i, Index c) {
        const Index row = transposed.columns[i];
        return is_largest(job, row, node, c) ? shares[row * width + c] : T(0);
      },
      [=] __device__(Index node, Index c, T sum) { job.out[node * width + c] = sum; });
}

DGLPOOL_INSTANTIATE(NeighborMax);
DGLPOOL_INSTANTIATE(NeighborMaxBackward);

}  // namespace dglpool::cuda
