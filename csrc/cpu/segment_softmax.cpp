#include "ops/segment_softmax.h"

#include <algorithm>
#include <vector>

#include "cpu/checks.h"
#include "cpu/parallel.h"
#include "cpu/simd.h"

namespace dglpool::cpu {
namespace {

// Long sums are carried in float64 between blocks of this many terms.
constexpr Index kSumBlock = 1024;

template <class T> T largest_of(const T* values, Index count) {
  T largest = -infinity<T>();
  if (count < kLanes<T>) {
    for (Index i = 0; i < count; ++i) largest = greater(largest, values[i]);
    return largest;
  }
  Vector<T> lanes = load(values + count - kLanes<T>);
  for (Index i = 0; i + kLanes<T> < count; i += kLanes<T>) {
    const Vector<T> next = load(values + i);
    lanes = lanes < next ? next : lanes;
  }
  for (Index lane = 0; lane < kLanes<T>; ++lane) largest = greater<T>(largest, lanes[lane]);
  return largest;
}

template <class T, class Term> T long_sum(Index count, const Term& term) {
  double total = 0;
  for (Index begin = 0; begin < count; begin += kSumBlock) {
    const Index end = lesser(begin + kSumBlock, count);
    T sum = 0;
#pragma omp simd reduction(+ : sum)
    for (Index i = begin; i < end; ++i) sum += term(i);
    total += sum;
  }
  return T(total);
}

template <class T> void shift_segment(const T* values, Index rows, Index width, T* shifts, T* out) {
  if (width == 1) {
    const T shift = softmax_shift(largest_of(values, rows));
#pragma omp simd
    for (Index i = 0; i < rows; ++i) out[i] = values[i] - shift;
    return;
  }
  std::fill_n(shifts, width, -infinity<T>());
  for (Index row = 0; row < rows; ++row) {
    for (Index c = 0; c < width; ++c) shifts[c] = greater(shifts[c], values[row * width + c]);
  }
  for (Index row = 0; row < rows; ++row) {
    for (Index c = 0; c < width; ++c) out[row * width + c] = values[row * width + c] - softmax_shift(shifts[c]);
  }
}

// Sums term(i) down each column, then sets out[i] = finish(i, prepare(the sum of i's column)).
template <class T, class Term, class Prepare, class Finish>
void reduce_and_apply(Index rows, Index width, double* sums, T* out, const Term& term, const Prepare& prepare,
                      const Finish& finish) {
  if (width == 1) {
    const T sum = prepare(long_sum<T>(rows, term));
#pragma omp simd
    for (Index i = 0; i < rows; ++i) out[i] = finish(i, sum);
    return;
  }
  std::fill_n(sums, width, 0.0);
  for (Index row = 0; row < rows; ++row) {
    for (Index c = 0; c < width; ++c) sums[c] += term(row * width + c);
  }
  for (Index c = 0; c < width; ++c) sums[c] = prepare(T(sums[c]));
  for (Index row = 0; row < rows; ++row) {
    for (Index c = 0; c < width; ++c) out[row * width + c] = finish(row * width + c, T(sums[c]));
  }
}

}  // namespace

// Short segments would waste most of a vector, so exp runs over a cache-sized run of them at once.
template <class T> void run(Context& ctx, const Softmax<T>& job) {
  constexpr Index kRunValues = 4096;
  const Segments segments = job.segments;
  const Index width = job.width;
  check(ctx, segments);
  parallel_for(ctx, segments.count, segments.total * width, [&](Index first, Index last) {
    std::vector<T> shifts(width);
    std::vector<double> sums(width);
    while (first < last) {
      const Index run_begin = segments.begin(first) * width;
      Index stop = first;
      for (; stop < last && segments.begin(stop) * width < run_begin + kRunValues; ++stop) {
        const Index at = segments.begin(stop) * width;
        shift_segment(job.values + at, segments.length(stop), width, shifts.data(), job.out + at);
      }
      exp_in_place(job.out + run_begin, segments.begin(stop) * width - run_begin);
      for (; first < stop; ++first) {
        T* out = job.out + segments.begin(first) * width;
        reduce_and_apply(
            segments.length(first), width, sums.data(), out, [=](Index i) { return out[i]; },
            [](T sum) { return reciprocal_or_zero(sum); }, [=](Index i, T scale) { return out[i] * scale; });
      }
    }
  });
}

template <class T> void run(Context& ctx, const SoftmaxBackward<T>& job) {
  check(ctx, job.segments);
  parallel_for(ctx, job.segments.count, job.segments.total * job.width / 2, [&](Index first, Index last) {
    std::vector<double> sums(job.width);
    for (Index segment = first; segment < last; ++segment) {
      const Index at = job.segments.begin(segment) * job.width;
      const T *grad = job.grad + at, *softmax = job.softmax + at;
      reduce_and_apply(
          job.segments.length(segment), job.width, sums.data(), job.out + at,
          [=](Index i) { return grad[i] * softmax[i]; }, [](T sum) { return sum; },
          [=](Index i, T mean) { return softmax[i] * (grad[i] - mean); });
    }
  });
}

DGLPOOL_INSTANTIATE(Softmax);
DGLPOOL_INSTANTIATE(SoftmaxBackward);

}  // namespace dglpool::cpu
