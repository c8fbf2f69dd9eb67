// Softmax over the rows of each segment, column by column.
#pragma once

#include "common/arithmetic.h"
#include "common/context.h"
#include "common/sparse.h"

namespace dglpool {

template <class T> struct Softmax {
  Segments segments;
  Index width;
  const T* values;
  T* out;
};
DGLPOOL_DECLARE_FLOAT_KERNELS(Softmax)

template <class T> struct SoftmaxBackward {
  Segments segments;
  Index width;
  const T* grad;
  const T* softmax;
  T* out;
};
DGLPOOL_DECLARE_FLOAT_KERNELS(SoftmaxBackward)

inline Tensor segment_softmax(Context& ctx, Tensor values, Tensor offsets) {
  const Segments segments = as_segments(offsets, values.rows());
  const Tensor out = ctx.empty(values.dtype, values.shape);
  DGLPOOL_RUN_FLOAT(ctx, values, Softmax, segments, values.width(), values.data<T>(), out.data<T>());
  return out;
}

inline Tensor segment_softmax_backward(Context& ctx, Tensor grad, Tensor softmax, Tensor offsets) {
  const Segments segments = as_segments(offsets, grad.rows());
  const Tensor out = ctx.empty(grad.dtype, grad.shape);
  DGLPOOL_RUN_FLOAT(ctx, grad, SoftmaxBackward, segments, grad.width(), grad.data<T>(),
                    softmax.with_shape(grad.shape).data<T>(), out.data<T>());
  return out;
}

}  // namespace dglpool
