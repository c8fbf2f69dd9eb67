// For each row of a pattern, the largest of the values that it names, column by column; 0 for an empty row.
// Values that tie for the largest share its gradient equally.
#pragma once

#include "common/arithmetic.h"
#include "common/context.h"
#include "common/sparse.h"

namespace dglpool {

template <class T> struct NeighborMax {
  Pattern pattern;
  Index width;
  const T* values;
  T* out;
};
DGLPOOL_DECLARE_FLOAT_KERNELS(NeighborMax)

template <class T> struct NeighborMaxBackward {
  Pattern pattern;
  Index width;
  const T* values;
  const T* largest;
  const T* grad;
  T* out;
};
DGLPOOL_DECLARE_FLOAT_KERNELS(NeighborMaxBackward)

inline Tensor neighbor_max(Context& ctx, Tensor values, Tensor indptr, Tensor indices) {
  const Pattern pattern = as_pattern(indptr, indices, values.rows());
  const Tensor out = ctx.empty(values.dtype, values.shape.with_rows(pattern.rows.count));
  DGLPOOL_RUN_FLOAT(ctx, values, NeighborMax, pattern, values.width(), values.data<T>(), out.data<T>());
  return out;
}

inline Tensor neighbor_max_backward(Context& ctx, Tensor grad, Tensor values, Tensor largest, Tensor indptr,
                                    Tensor indices) {
  const Pattern pattern = as_pattern(indptr, indices, values.rows());
  const Shape shape = values.shape.with_rows(pattern.rows.count);
  const Tensor out = ctx.empty(values.dtype, values.shape);
  DGLPOOL_RUN_FLOAT(ctx, values, NeighborMaxBackward, pattern, values.width(), values.data<T>(),
                    largest.with_shape(shape).data<T>(), grad.with_shape(shape).data<T>(), out.data<T>());
  return out;
}

}  // namespace dglpool
