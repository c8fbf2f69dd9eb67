// A warp for each row of a sampled product, for the op itself and for coarsening sparse graphs.
#pragma once

#include "cuda/sparse_walk.cuh"
#include "ops/sampled_product.h"

namespace dglpool::cuda {

// `partial` is the warp's own, and zero on entry and on return. It stands for M's columns from `first_column` on.
template <class T>
__device__ void sampled_product_row(const SampledProduct<T>& job, Index row, T* partial, Index first_column) {
  constexpr Index kLaneLimit = 16;
  const Matrix<T>&middle = job.middle, &right = job.right;
  for_each_product(job.left, row, middle.rows, [&](Index i, Index j) {
    add_in_order(partial, j < 0 ? -1 : middle.columns[j] - first_column,
                 j < 0 ? T(0) : job.left.weights[i] * middle.weights[j]);
  });
  const auto dot = [&](Index other, Index first, Index step) {
    T sum = 0;
    for (Index j = right.rows.begin(other) + first; j < right.rows.end(other); j += step)
      sum += right.weights[j] * partial[right.columns[j] - first_column];
    return sum;
  };
  // A lane takes a short row of R alone, and the warp takes each long one together.
  for (Index first = job.wanted.rows.begin(row), end = job.wanted.rows.end(row); first < end; first += kWarpSize) {
    const Index entry = first + Warp::rank(), other = entry < end ? job.wanted.columns[entry] : -1;
    const bool is_long = other >= 0 && right.rows.length(other) > kLaneLimit;
    T own = other < 0 || is_long ? T(0) : dot(other, 0, 1);
    for (unsigned waiting = __ballot_sync(kAllLanes, is_long); waiting; waiting &= waiting - 1) {
      const int lane = __ffs(waiting) - 1;
      const T sum = Warp::sum(dot(shuffle(other, lane), Warp::rank(), kWarpSize));
      if (lane == Warp::rank()) own = sum;
    }
    if (entry < end) job.out[entry] = own;
  }
  __syncwarp();
  for_each_product(job.left, row, middle.rows, [&](Index, Index j) {
    if (j >= 0) partial[middle.columns[j] - first_column] = 0;
  });
  __syncwarp();
}

// first_column(row) is negative for a row that is left to someone else.
template <class T, class FirstColumn>
__global__ void __launch_bounds__(kBlockSize)
    sampled_product_rows(SampledProduct<T> job, T* partials, Index span, FirstColumn first_column) {
  for (Index row = warp_index(); row < job.wanted.rows.count; row += warp_count()) {
    if (const Index first = first_column(row); first >= 0)
      sampled_product_row(job, row, partials + warp_index() * span, first);
  }
}

template <class T, class FirstColumn>
void multiply_sparsely(Context& ctx, const SampledProduct<T>& job, Index span, const FirstColumn& first_column) {
  const Index blocks = blocks_with_workspace(job.wanted.rows.count, span * sizeof(T));
  launch(ctx, sampled_product_rows<T, FirstColumn>, blocks, job, zeros<T>(ctx, blocks * kWarps * span), span,
         first_column);
}

}  // namespace dglpool::cuda
