// Each row along the last dimension, divided by its length, as torch.nn.functional.normalize does it.
#pragma once

#include <cmath>

#include "common/context.h"

namespace dglpool {

template <class T> struct UnitRows {
  static constexpr T kShortest = T(1e-12);
  Index rows, width;
  const T* values;
  const T* grad;  // Null going forward.
  T* out;

  // out = scale * (values going forward, and grad - along * values going backward).
  HOST_DEVICE static T scale(T squares) { return 1 / greater(T(sqrt(squares)), kShortest); }
  HOST_DEVICE static T along(T squares, T grad_dot_values) {
    return sqrt(squares) < kShortest ? 0 : grad_dot_values / squares;
  }
};
DGLPOOL_DECLARE_FLOAT_KERNELS(UnitRows)

inline Tensor unit_rows_backward(Context& ctx, Tensor values, Tensor grad) {
  const Index width = values.rows() ? values.shape[values.shape.ndim - 1] : 0,
              rows = width ? values.numel() / width : 0;
  const Tensor out = ctx.empty(values.dtype, values.shape);
  DGLPOOL_RUN_FLOAT(ctx, values, UnitRows, rows, width, values.data<T>(), grad.with_shape(values.shape).data<T>(),
                    out.data<T>());
  return out;
}

inline Tensor unit_rows(Context& ctx, Tensor values) { return unit_rows_backward(ctx, values, {}); }

}  // namespace dglpool
