// Weighted sums and dot products of dense rows, with 16-byte loads wherever the width and addresses allow.
#pragma once

#include "cuda/reduce.cuh"

namespace dglpool::cuda {

template <class T> constexpr int kPackSize = 16 / sizeof(T);

template <class T, int kSize> struct alignas(sizeof(T) * kSize) Pack {
  T values[kSize];

  __device__ static Pack at(const T* row, Index pack) { return reinterpret_cast<const Pack*>(row)[pack]; }
  __device__ void store(T* row, Index pack) const { reinterpret_cast<Pack*>(row)[pack] = *this; }
  __device__ void add_scaled(T factor, const Pack& other) {
    for (int i = 0; i < kSize; ++i) values[i] += factor * other.values[i];
  }
  __device__ void operator+=(const Pack& other) { add_scaled(1, other); }
};

template <class T> bool fits_packs(Index width, const T* first, const T* second) {
  return width % kPackSize<T> == 0 && (uintptr_t(first) | uintptr_t(second)) % 16 == 0;
}

// One term of a weighted sum or a dot product: `factor` and the row that starts at `at`. Negative for none.
template <class Factor> struct Term {
  Factor factor;
  Index at;
};

// out[segment, channel] = the sum of term(segment, item, channel, part) over the segment's items and their parts.
template <class T> struct RowSums {
  Segments segments;
  Index channels, parts, width;
  const T* values;
  T* out;
};

template <class T, int kSize, class TermOf> struct WeightedRows : Summing<Pack<T, kSize>> {
  using Sum = Pack<T, kSize>;
  RowSums<T> job;
  TermOf term_of;

  __device__ void add(Sum& sum, Index segment, Index item, Index column) const {
    const Index packs = job.width / kSize, channel = job.channels == 1 ? 0 : column / packs;
    for (Index part = 0; part < job.parts; ++part) {
      const Term<T> term = term_of(segment, item, channel, part);
      if (term.at >= 0) sum.add_scaled(term.factor, Sum::at(job.values + term.at, column - channel * packs));
    }
  }
  __device__ void finish(const Sum& sum, Index segment, Index column) const {
    sum.store(job.out + segment * job.channels * job.width, column);
  }
};

template <class T, class TermOf> void sum_rows(Context& ctx, const RowSums<T>& job, const TermOf& term_of) {
  const Index columns = job.channels * job.width;
  if (fits_packs(job.width, job.values, job.out)) {
    reduce(ctx, job.segments, columns / kPackSize<T>, WeightedRows<T, kPackSize<T>, TermOf>{{}, job, term_of});
  } else {
    reduce(ctx, job.segments, columns, WeightedRows<T, 1, TermOf>{{}, job, term_of});
  }
}

// out[i] = the sum over parts of the dot product of the two rows that term(i, part) names: `factor` is the left one.
template <class T> struct RowDots {
  Index count, parts, width;
  const T *left, *right;
  T* out;
};

// `lanes` neighbouring threads share each dot product.
template <class T, int kSize, class TermOf>
__global__ void __launch_bounds__(kBlockSize) dot_rows_kernel(RowDots<T> job, int lanes, TermOf term_of) {
  const Index i = thread_index() / lanes;
  T sum = 0;
  for (Index part = 0; i < job.count && part < job.parts; ++part) {
    const Term<Index> term = term_of(i, part);
    for (Index pack = threadIdx.x % lanes; term.at >= 0 && pack < job.width / kSize; pack += lanes) {
      const auto left = Pack<T, kSize>::at(job.left + term.factor, pack);
      const auto right = Pack<T, kSize>::at(job.right + term.at, pack);
      for (int c = 0; c < kSize; ++c) sum += left.values[c] * right.values[c];
    }
  }
  for (int step = 1; step < lanes; step *= 2) sum += shuffle(sum, Warp::rank() ^ step);
  if (i < job.count && threadIdx.x % lanes == 0) job.out[i] = sum;
}

template <class T, class TermOf> void dot_rows(Context& ctx, const RowDots<T>& job, const TermOf& term_of) {
  const bool packed = fits_packs(job.width, job.left, job.right);
  const int lanes = lanes_for(packed ? job.width / kPackSize<T> : job.width);
  launch(ctx, packed ? dot_rows_kernel<T, kPackSize<T>, TermOf> : dot_rows_kernel<T, 1, TermOf>,
         ceil_div(job.count * lanes, kBlockSize), job, lanes, term_of);
}

}  // namespace dglpool::cuda
