#include "ops/normalize.h"

#include <vector>

#include "cpu/checks.h"
#include "cpu/parallel.h"

namespace dglpool::cpu {

template <class T> void run(Context& ctx, const Normalize<T>& job) {
  const Matrix<T> matrix = job.matrix;
  const Segments rows = matrix.rows;
  check(ctx, matrix);
  check_weights(ctx, matrix);
  // In float64, so that the order of a symmetric node's neighbours does not show in its sum.
  std::vector<double> sums(matrix.num_columns);
  if (job.both_sides) {
    parallel_for(ctx, rows.count, rows.total, [&](Index first, Index last) {
      for (Index row = first; row < last; ++row) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (Index entry = rows.begin(row); entry < rows.end(row); ++entry) sum += matrix.weights[entry];
        sums[row] = sum;
      }
    });
  } else {
    for (Index entry = 0; entry < rows.total; ++entry) sums[matrix.columns[entry]] += matrix.weights[entry];
  }
  for (Index column = 0; column < matrix.num_columns; ++column) job.factors[column] = job.factor_of(T(sums[column]));
  parallel_for(ctx, rows.count, rows.total, [&](Index first, Index last) {
    for (Index row = first; row < last; ++row) {
      for (Index entry = rows.begin(row); entry < rows.end(row); ++entry) job.out[entry] = job.scaled(row, entry);
    }
  });
}

DGLPOOL_INSTANTIATE(Normalize);

}  // namespace dglpool::cpu
