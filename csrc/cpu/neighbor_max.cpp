#include "ops/neighbor_max.h"

#include <algorithm>
#include <vector>

#include "cpu/checks.h"
#include "cpu/parallel.h"

namespace dglpool::cpu {

template <class T> void run(Context& ctx, const NeighborMax<T>& job) {
  const Pattern pattern = job.pattern;
  const Index width = job.width;
  check(ctx, pattern);
  parallel_for(ctx, pattern.rows.count, pattern.rows.total * width / 8, [&](Index first, Index last) {
    for (Index row = first; row < last; ++row) {
      T* out = job.out + row * width;
      std::fill_n(out, width, pattern.rows.length(row) ? -infinity<T>() : T(0));
      for (Index entry = pattern.rows.begin(row); entry < pattern.rows.end(row); ++entry) {
        const T* values = job.values + pattern.columns[entry] * width;
#pragma omp simd
        for (Index c = 0; c < width; ++c) out[c] = greater_or_nan(out[c], values[c]);
      }
    }
  });
}

template <class T> void run(Context& ctx, const NeighborMaxBackward<T>& job) {
  const Pattern pattern = job.pattern;
  const Index width = job.width;
  check(ctx, pattern);
  parallel_owners(ctx, pattern.num_columns, width, pattern.rows.total * width / 4, [&](Index first, Index last) {
    const auto owned = [=](Index column) { return column >= first && column < last; };
    std::fill(job.out + first * width, job.out + last * width, T(0));
    std::vector<T> buffer(width);
    T* shares = buffer.data();
    for (Index row = 0; row < pattern.rows.count; ++row) {
      const Index *begin = pattern.columns + pattern.rows.begin(row), *end = pattern.columns + pattern.rows.end(row);
      if (std::none_of(begin, end, owned)) continue;
      const T *largest = job.largest + row * width, *grad = job.grad + row * width;
      std::fill_n(shares, width, T(0));
      for (const Index* column = begin; column < end; ++column) {
        const T* values = job.values + *column * width;
#pragma omp simd
        for (Index c = 0; c < width; ++c) shares[c] += values[c] == largest[c] ? T(1) : T(0);
      }
#pragma omp simd
      for (Index c = 0; c < width; ++c) shares[c] = grad[c] / shares[c];
      for (const Index* column = begin; column < end; ++column) {
        if (!owned(*column)) continue;
        const T* values = job.values + *column * width;
        T* out = job.out + *column * width;
#pragma omp simd
        for (Index c = 0; c < width; ++c) {
          const T share = shares[c];
          out[c] += values[c] == largest[c] ? share : T(0);
        }
      }
    }
  });
}

DGLPOOL_INSTANTIATE(NeighborMax);
DGLPOOL_INSTANTIATE(NeighborMaxBackward);

}  // namespace dglpool::cpu
