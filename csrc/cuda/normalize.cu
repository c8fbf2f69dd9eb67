#include "cuda/checks.cuh"
#include "cuda/reduce.cuh"
#include "cuda/sorting.cuh"
#include "ops/normalize.h"

namespace dglpool::cuda {

template <class T> void run(Context& ctx, const Normalize<T>& job) {
  const Matrix<T> matrix = job.matrix;
  check(ctx, matrix);
  check_weights(ctx, matrix);
  const Grouped summed = job.both_sides ? Grouped{matrix.rows, nullptr}
                                        : group_by_key(ctx, matrix.columns, matrix.rows.total, matrix.num_columns);
  sum_terms<double>(
      ctx, summed.segments, 1,
      [=] __device__(Index, Index i, Index) { return matrix.weights[summed.positions ? summed.positions[i] : i]; },
      [=] __device__(Index column, Index, double sum) { job.factors[column] = job.factor_of(T(sum)); });
  each(ctx, matrix.rows.total, [=] __device__(Index entry) {
    job.out[entry] = job.scaled(job.both_sides ? matrix.rows.containing(entry) : 0, entry);
  });
}

DGLPOOL_INSTANTIATE(Normalize);

}  // namespace dglpool::cuda
