// A sparse matrix times dense rows, with its two adjoints. Each one's derivatives are the other two.
#pragma once

#include "common/context.h"
#include "common/sparse.h"

namespace dglpool {

template <class T> struct SparseTimesDense {
  Matrix<T> matrix;
  Index width;
  const T* values;
  T* out;
};
template <class T> struct Aggregate : SparseTimesDense<T> {};
template <class T> struct AggregateTransposed : SparseTimesDense<T> {};
DGLPOOL_DECLARE_FLOAT_KERNELS(Aggregate)
DGLPOOL_DECLARE_FLOAT_KERNELS(AggregateTransposed)

// For each entry (i, j) of the pattern, the dot product of by_row[i] and by_column[j].
template <class T> struct EdgeDot {
  Pattern pattern;
  Index width;
  const T* by_row;
  const T* by_column;
  T* out;
};
DGLPOOL_DECLARE_FLOAT_KERNELS(EdgeDot)

inline Tensor aggregate(Context& ctx, Tensor values, Tensor indptr, Tensor indices, Tensor weights,
                        bool /*symmetric*/) {
  const Pattern pattern = as_pattern(indptr, indices, values.rows());
  const Tensor out = ctx.empty(values.dtype, values.shape.with_rows(pattern.rows.count));
  DGLPOOL_RUN_FLOAT(ctx, values, Aggregate,
                    {as_matrix<T>(pattern, weights), values.width(), values.data<T>(), out.data<T>()});
  return out;
}

inline Tensor aggregate_transposed(Context& ctx, Tensor values, Tensor indptr, Tensor indices, Tensor weights,
                                   Index num_columns) {
  const Pattern pattern = as_pattern(indptr, indices, values.rows(), num_columns);
  const Tensor out = ctx.empty(values.dtype, values.shape.with_rows(num_columns));
  DGLPOOL_RUN_FLOAT(ctx, values, AggregateTransposed,
                    {as_matrix<T>(pattern, weights), values.width(), values.data<T>(), out.data<T>()});
  return out;
}

inline Tensor edge_dot(Context& ctx, Tensor by_row, Tensor by_column, Tensor indptr, Tensor indices) {
  const Pattern pattern = as_pattern(indptr, indices, by_row.rows(), by_column.rows());
  by_column.with_shape(by_row.shape.with_rows(by_column.rows()));
  const Tensor out = ctx.empty(by_row.dtype, indices.shape);
  DGLPOOL_RUN_FLOAT(ctx, by_row, EdgeDot, pattern, by_row.width(), by_row.data<T>(), by_column.data<T>(),
                    out.data<T>());
  return out;
}

}  // namespace dglpool
