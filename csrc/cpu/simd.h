// Leaf loops. They take the instruction set of the body that inlines them: see parallel.h.
#pragma once

#include <cmath>

#include "common/portable.h"

namespace dglpool::cpu {

template <class T> struct VectorOf {
  typedef T Type __attribute__((vector_size(32)));
};
template <class T> using Vector = typename VectorOf<T>::Type;
template <class T> constexpr Index kLanes = 32 / sizeof(T);

template <class T> Vector<T> load(const T* from) {
  Vector<T> vector;
  memcpy(&vector, from, sizeof(vector));
  return vector;
}

template <class T> void store(T* to, const Vector<T>& vector) { memcpy(to, &vector, sizeof(vector)); }

// exp(x) for x <= 0, within two ulps and free of branches, so that loops over it vectorize.
inline float exp_nonpositive(float x) {
  constexpr float kSmallest = -87.f, kRounder = 12582912.f;  // Adding 1.5 * 2^23 rounds to an integer.
  const float clamped = x < kSmallest ? kSmallest : x;
  const float rounded = clamped * 1.44269504f + kRounder, exponent = rounded - kRounder;
  const float r = (clamped - exponent * 0.693359375f) + exponent * 2.12194440e-4f;  // ln 2 in two parts.
  const float series =
      1 +
      r * (1 + r * (1.f / 2 + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720 + r * (1.f / 5040)))))));
  const float power_of_two = bit_cast<float>((bit_cast<uint32_t>(rounded) + 127) << 23);
  return x < kSmallest ? 0.f : series * power_of_two;
}

inline double exp_nonpositive(double x) { return std::exp(x); }

template <class T> void exp_in_place(T* values, Index count) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) values[i] = exp_nonpositive(values[i]);
}

template <class T> T sum_lanes(const Vector<T>& v) {
  if constexpr (kLanes<T> == 8)
    return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
  else
    return (v[0] + v[2]) + (v[1] + v[3]);
}

template <class T> T dot(const T* a, const T* b, Index count) {
  Vector<T> even{}, odd{};
  Index i = 0;
  for (; i + 2 * kLanes<T> <= count; i += 2 * kLanes<T>) {
    even += load(a + i) * load(b + i);
    odd += load(a + i + kLanes<T>) * load(b + i + kLanes<T>);
  }
  T total = i ? sum_lanes<T>(even + odd) : T(0);
  for (; i < count; ++i) total += a[i] * b[i];
  return total;
}

template <class T> void add_scaled(T* out, T factor, const T* values, Index count) {
  Index i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) store(out + i, load(out + i) + factor * load(values + i));
  for (; i < count; ++i) out[i] += factor * values[i];
}

template <int kVectors, class T, class Row, class Weight>
void weighted_sum_tile(T* out, Index column, Index begin, Index end, const Row& row, const Weight& weight) {
  Vector<T> sums[kVectors] = {};
  for (Index i = begin; i < end; ++i) {
    const T* values = row(i) + column;
    const T factor = weight(i);
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) sums[v] += factor * load(values + v * kLanes<T>);
  }
#pragma GCC unroll 8
  for (int v = 0; v < kVectors; ++v) store(out + column + v * kLanes<T>, sums[v]);
}

// out = the sum of weight(i) * row(i) over [begin, end), held in registers a tile of columns at a time.
template <class T, class Row, class Weight>
void weighted_sum(T* out, Index width, Index begin, Index end, const Row& row, const Weight& weight) {
  constexpr Index lanes = kLanes<T>;
  Index column = 0;
  if (width < lanes) {
    for (; column < width; ++column) {
      T sum = 0;
      for (Index i = begin; i < end; ++i) sum += weight(i) * row(i)[column];
      out[column] = sum;
    }
    return;
  }
  for (; column + 8 * lanes <= width; column += 8 * lanes) weighted_sum_tile<8>(out, column, begin, end, row, weight);
  for (; column + 4 * lanes <= width; column += 4 * lanes) weighted_sum_tile<4>(out, column, begin, end, row, weight);
  for (; column + 2 * lanes <= width; column += 2 * lanes) weighted_sum_tile<2>(out, column, begin, end, row, weight);
  // The last vector overlaps its neighbour rather than run past the row.
  for (; column < width; column += lanes)
    weighted_sum_tile<1>(out, lesser(column, width - lanes), begin, end, row, weight);
}

}  // namespace dglpool::cpu
