// The chosen rows, each times the tanh of its score. The rows must be distinct.
#pragma once

#include <cmath>
#include <tuple>

#include "common/context.h"

namespace dglpool {

template <class T> struct GatedRows {
  Index nodes, width, count;
  const T* values;
  const T* scores;
  const Index* rows;
};

template <class T> struct GateRows : GatedRows<T> {
  T* out;
};
DGLPOOL_DECLARE_FLOAT_KERNELS(GateRows)

template <class T> struct GateRowsBackward : GatedRows<T> {
  const T* grad;
  T* grad_values;
  T* grad_scores;
};
DGLPOOL_DECLARE_FLOAT_KERNELS(GateRowsBackward)

template <class T> GatedRows<T> as_gated_rows(const Tensor& values, const Tensor& scores, const Tensor& rows) {
  return {
      values.rows(),     values.width(), rows.length(), values.data<T>(), scores.with_shape({values.rows()}).data<T>(),
      rows.data<Index>()};
}

inline Tensor gate_rows(Context& ctx, Tensor values, Tensor scores, Tensor rows) {
  const Tensor out = ctx.empty(values.dtype, values.with_ndim(2).shape.with_rows(rows.length()));
  DGLPOOL_RUN_FLOAT(ctx, values, GateRows, as_gated_rows<T>(values, scores, rows), out.data<T>());
  return out;
}

inline std::tuple<Tensor, Tensor> gate_rows_backward(Context& ctx, Tensor grad, Tensor values, Tensor scores,
                                                     Tensor rows) {
  grad.with_shape(values.with_ndim(2).shape.with_rows(rows.length()));
  const Tensor grad_values = ctx.empty(grad.dtype, values.shape), grad_scores = ctx.empty(grad.dtype, scores.shape);
  DGLPOOL_RUN_FLOAT(ctx, grad, GateRowsBackward, as_gated_rows<T>(values, scores, rows), grad.data<T>(),
                    grad_values.data<T>(), grad_scores.data<T>());
  return {grad_values, grad_scores};
}

}  // namespace dglpool
