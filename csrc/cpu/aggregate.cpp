#include "ops/aggregate.h"

#include <algorithm>

#include "cpu/checks.h"
#include "cpu/parallel.h"
#include "cpu/simd.h"

namespace dglpool::cpu {
namespace {

Index nanoseconds_for(const Pattern& pattern, Index width) {
  return (pattern.rows.total + 2 * pattern.rows.count) * (1 + width / 20);
}

}  // namespace

template <class T> void run(Context& ctx, const Aggregate<T>& shared_job) {
  check(ctx, shared_job.matrix);
  parallel_for(ctx, shared_job.matrix.rows.count, nanoseconds_for(shared_job.matrix, shared_job.width),
               [&](Index first, Index last) {
                 const Aggregate<T> job = shared_job;
                 const Matrix<T>& matrix = job.matrix;
                 for (Index row = first; row < last; ++row) {
                   weighted_sum(
                       job.out + row * job.width, job.width, matrix.rows.begin(row), matrix.rows.end(row),
                       [&](Index entry) { return job.values + matrix.columns[entry] * job.width; },
                       [&](Index entry) { return matrix.weights[entry]; });
                 }
               });
}

template <class T> void run(Context& ctx, const AggregateTransposed<T>& shared_job) {
  check(ctx, shared_job.matrix);
  parallel_owners(ctx, shared_job.matrix.num_columns, shared_job.width,
                  nanoseconds_for(shared_job.matrix, shared_job.width), [&](Index first, Index last) {
                    const AggregateTransposed<T> job = shared_job;
                    const Matrix<T>& matrix = job.matrix;
                    std::fill(job.out + first * job.width, job.out + last * job.width, T(0));
                    for (Index row = 0; row < matrix.rows.count; ++row) {
                      for (Index entry = matrix.rows.begin(row), end = matrix.rows.end(row); entry < end; ++entry) {
                        const Index column = matrix.columns[entry];
                        if (column >= first && column < last)
                          add_scaled(job.out + column * job.width, matrix.weights[entry], job.values + row * job.width,
                                     job.width);
                      }
                    }
                  });
}

template <class T> void run(Context& ctx, const EdgeDot<T>& job) {
  const Pattern pattern = job.pattern;
  check(ctx, pattern);
  parallel_for(ctx, pattern.rows.count, nanoseconds_for(pattern, job.width), [&](Index first, Index last) {
    for (Index row = first; row < last; ++row) {
      for (Index entry = pattern.rows.begin(row); entry < pattern.rows.end(row); ++entry) {
        job.out[entry] =
            dot(job.by_row + row * job.width, job.by_column + pattern.columns[entry] * job.width, job.width);
      }
    }
  });
}

DGLPOOL_INSTANTIATE(Aggregate);
DGLPOOL_INSTANTIATE(AggregateTransposed);
DGLPOOL_INSTANTIATE(EdgeDot);

}  // namespace dglpool::cpu
