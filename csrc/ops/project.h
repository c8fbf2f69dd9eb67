// Rows times a few vectors. Unlike a BLAS product, it does the same arithmetic for every row, so equal rows tie
// exactly.
#pragma once

#include <tuple>

#include "common/context.h"

namespace dglpool {

template <class T> struct Projection {
  Index rows, width, count;
  const T* values;
  const T* vectors;
};

template <class T> struct Project : Projection<T> {
  T* out;
};
DGLPOOL_DECLARE_FLOAT_KERNELS(Project)

template <class T> struct ProjectBackward : Projection<T> {
  const T* grad;
  T* grad_values;  // Null when not wanted.
  T* grad_vectors;
};
DGLPOOL_DECLARE_FLOAT_KERNELS(ProjectBackward)

// One vector (width,) gives (rows,), and several (count, width) give (rows, count).
inline Shape projected_shape(const Tensor& values, const Tensor& vectors) {
  const Index rows = values.with_ndim(2).rows();
  if (vectors.shape.ndim == 1) return vectors.with_shape({values.width()}), Shape{rows};
  return {rows, vectors.with_shape({vectors.rows(), values.width()}).rows()};
}

template <class T> Projection<T> as_projection(const Tensor& values, const Tensor& vectors) {
  return {values.rows(), values.width(), vectors.shape.ndim == 1 ? 1 : vectors.rows(), values.data<T>(),
          vectors.data<T>()};
}

inline Tensor project(Context& ctx, Tensor vectors, Tensor values) {
  const Tensor out = ctx.empty(vectors.dtype, projected_shape(values, vectors));
  DGLPOOL_RUN_FLOAT(ctx, vectors, Project, as_projection<T>(values, vectors), out.data<T>());
  return out;
}

inline std::tuple<Tensor, Tensor> project_backward(Context& ctx, Tensor grad, Tensor vectors, Tensor values,
                                                   bool values_need_grad) {
  grad.with_shape(projected_shape(values, vectors));
  const Tensor grad_values = ctx.empty(grad.dtype, values_need_grad ? values.shape : Shape{0}),
               grad_vectors = ctx.empty(grad.dtype, vectors.shape);
  DGLPOOL_RUN_FLOAT(ctx, grad, ProjectBackward, as_projection<T>(values, vectors), grad.data<T>(),
                    values_need_grad ? grad_values.data<T>() : nullptr, grad_vectors.data<T>());
  return {grad_values, grad_vectors};
}

}  // namespace dglpool
