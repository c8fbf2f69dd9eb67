// One row of a sampled product at a time, for the op itself and for coarsening sparse graphs.
#pragma once

#include <algorithm>

#include "ops/sampled_product.h"

namespace dglpool::cpu {

// `partial` is zero on entry and on return. Its `span` values stand for M's columns from `first_column` on.
template <class T>
void sampled_product_row(const SampledProduct<T>& job, Index row, T* partial, Index first_column, Index span) {
  const Matrix<T>&left = job.left, &middle = job.middle, &right = job.right;
  Index touched = 0;
  for (Index i = left.rows.begin(row); i < left.rows.end(row); ++i) {
    const Index via = left.columns[i], end = middle.rows.end(via);
    const T factor = left.weights[i];
    touched += middle.rows.length(via);
    for (Index j = middle.rows.begin(via); j < end; ++j)
      partial[middle.columns[j] - first_column] += factor * middle.weights[j];
  }
  for (Index entry = job.wanted.rows.begin(row); entry < job.wanted.rows.end(row); ++entry) {
    const Index other = job.wanted.columns[entry];
    T sum = 0;
    for (Index j = right.rows.begin(other), end = right.rows.end(other); j < end; ++j)
      sum += right.weights[j] * partial[right.columns[j] - first_column];
    job.out[entry] = sum;
  }
  if (span < 16 * touched) return void(std::fill_n(partial, span, T(0)));
  for (Index i = left.rows.begin(row); i < left.rows.end(row); ++i) {
    const Index via = left.columns[i];
    for (Index j = middle.rows.begin(via); j < middle.rows.end(via); ++j) partial[middle.columns[j] - first_column] = 0;
  }
}

}  // namespace dglpool::cpu
