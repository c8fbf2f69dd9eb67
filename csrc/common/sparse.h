// Segments and compressed sparse rows. The makers check shapes; each device checks the contents.
#pragma once

#include "common/tensor.h"

namespace dglpool {

struct Segments {
  const Index* offsets;
  Index count;
  Index total;
  const char* name;

  HOST_DEVICE Index begin(Index segment) const { return offsets[segment]; }
  HOST_DEVICE Index end(Index segment) const { return offsets[segment + 1]; }
  HOST_DEVICE Index length(Index segment) const { return end(segment) - begin(segment); }
  HOST_DEVICE Index containing(Index item) const { return count_up_to(offsets + 1, count, item); }
};

struct Pattern {
  Segments rows;
  const Index* columns;
  Index num_columns;
};

template <class T> struct Matrix : Pattern {
  const T* weights;
};

inline Segments as_segments(const Tensor& offsets, Index total) {
  require(offsets.length() >= 1, offsets.name, " is empty. It needs one more entry than there are segments.");
  require(total >= 0, "A row count cannot be negative, but got ", total, ".");
  return {offsets.data<Index>(), offsets.length() - 1, total, offsets.name};
}

inline Pattern as_pattern(const Tensor& indptr, const Tensor& indices, Index num_columns) {
  require(num_columns >= 0, "A column count cannot be negative, but got ", num_columns, ".");
  return {as_segments(indptr, indices.length()), indices.data<Index>(), num_columns};
}

inline Pattern as_pattern(const Tensor& indptr, const Tensor& indices, Index num_rows, Index num_columns) {
  return as_pattern(indptr.with_shape({num_rows + 1}), indices, num_columns);
}

inline Pattern as_square_pattern(const Tensor& indptr, const Tensor& indices) {
  return as_pattern(indptr, indices, greater<Index>(indptr.length() - 1, 0));
}

template <class T> Matrix<T> as_matrix(const Pattern& pattern, const Tensor& weights) {
  return {pattern, weights.with_shape({pattern.rows.total}).template data<T>()};
}

}  // namespace dglpool
