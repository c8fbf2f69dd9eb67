#include "cuda/checks.cuh"
#include "cuda/rows.cuh"
#include "cuda/sorting.cuh"
#include "ops/aggregate.h"

namespace dglpool::cuda {

template <class T> void run(Context& ctx, const Aggregate<T>& job) {
  check(ctx, job.matrix);
  sum_rows(ctx, RowSums<T>{job.matrix.rows, 1, 1, job.width, job.values, job.out},
           [=] __device__(Index, Index entry, Index, Index) {
             return Term<T>{job.matrix.weights[entry], job.matrix.columns[entry] * job.width};
           });
}

template <class T> void run(Context& ctx, const AggregateTransposed<T>& job) {
  check(ctx, job.matrix);
  const Transposed transposed = transpose(ctx, job.matrix);
  sum_rows(ctx, RowSums<T>{transposed.rows, 1, 1, job.width, job.values, job.out},
           [=] __device__(Index, Index i, Index, Index) {
             return Term<T>{job.matrix.weights[transposed.entries[i]], transposed.columns[i] * job.width};
           });
}

template <class T> void run(Context& ctx, const EdgeDot<T>& job) {
  check(ctx, job.pattern);
  dot_rows(ctx, RowDots<T>{job.pattern.rows.total, 1, job.width, job.by_row, job.by_column, job.out},
           [=] __device__(Index entry, Index) {
             return Term<Index>{job.pattern.rows.containing(entry) * job.width, job.pattern.columns[entry] * job.width};
           });
}

DGLPOOL_INSTANTIATE(Aggregate);
DGLPOOL_INSTANTIATE(AggregateTransposed);
DGLPOOL_INSTANTIATE(EdgeDot);

}  // namespace dglpool::cuda
