// The entries of L M R^T that a pattern names, for sparse L, M and R.
// It gives the weights of a coarsened graph and both of their gradients.
#pragma once

#include "common/context.h"
#include "common/sparse.h"

namespace dglpool {

template <class T> struct SampledProduct {
  Matrix<T> left, middle, right;
  Pattern wanted;
  T* out;
};
DGLPOOL_DECLARE_FLOAT_KERNELS(SampledProduct)

inline Tensor sampled_product(Context& ctx, Tensor left_weights, Tensor left_indptr, Tensor left_indices,
                              Tensor middle_weights, Tensor middle_indptr, Tensor middle_indices, Tensor right_weights,
                              Tensor right_indptr, Tensor right_indices, Tensor indptr, Tensor indices,
                              Index num_columns) {
  const Pattern middle = as_pattern(middle_indptr, middle_indices, num_columns);
  const Pattern left = as_pattern(left_indptr, left_indices, middle.rows.count);
  const Pattern right = as_pattern(right_indptr, right_indices, num_columns);
  const Pattern wanted = as_pattern(indptr, indices, left.rows.count, right.rows.count);
  const Tensor out = ctx.empty(left_weights.dtype, indices.shape);
  DGLPOOL_RUN_FLOAT(ctx, left_weights, SampledProduct, as_matrix<T>(left, left_weights),
                    as_matrix<T>(middle, middle_weights), as_matrix<T>(right, right_weights), wanted, out.data<T>());
  return out;
}

}  // namespace dglpool
