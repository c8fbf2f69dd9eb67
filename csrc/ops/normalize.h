// Rescales a matrix's weights: A D^-1 by column sums, or D^-1/2 A D^-1/2 by row sums.
// A sum of zero gives a factor of zero, and so does one so small that the factor or its gradient could overflow.
#pragma once

#include <tuple>

#include "common/arithmetic.h"
#include "common/context.h"
#include "common/sparse.h"

namespace dglpool {

template <class T> struct Normalize {
  Matrix<T> matrix;
  bool both_sides;
  T* out;
  T* factors;  // One for each column.

  HOST_DEVICE T factor_of(T sum) const {
    const T negligible = T(sizeof(T) == sizeof(float) ? 0x1p-63 : 0x1p-511);  // The root of the least normal number.
    return sum <= negligible ? T(0) : 1 / (both_sides ? T(sqrt(sum)) : sum);
  }
  HOST_DEVICE T scaled(Index row, Index entry) const {
    return matrix.weights[entry] * (factors[matrix.columns[entry]] * (both_sides ? factors[row] : T(1)));
  }
};
DGLPOOL_DECLARE_FLOAT_KERNELS(Normalize)

inline std::tuple<Tensor, Tensor> normalize(Context& ctx, Tensor weights, Tensor indptr, Tensor indices,
                                            Index num_columns, bool both_sides) {
  const Pattern pattern = as_pattern(both_sides ? indptr.with_shape({num_columns + 1}) : indptr, indices, num_columns);
  const Tensor out = ctx.empty(weights.dtype, indices.shape), factors = ctx.empty(weights.dtype, {num_columns});
  DGLPOOL_RUN_FLOAT(ctx, weights, Normalize, as_matrix<T>(pattern, weights), both_sides, out.data<T>(),
                    factors.data<T>());
  return {out, factors};
}

}  // namespace dglpool
