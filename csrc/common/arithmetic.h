// Small formulas that the kernels of both devices must agree on.
#pragma once

#include <cmath>

#include "common/portable.h"

namespace dglpool {

// A segment of -inf alone is not shifted, so that it gives zeros rather than NaN.
template <class T> HOST_DEVICE T softmax_shift(T largest) { return largest == -infinity<T>() ? T(0) : largest; }
template <class T> HOST_DEVICE T reciprocal_or_zero(T sum) { return sum == 0 ? T(0) : 1 / sum; }

template <class T> HOST_DEVICE T greater_or_nan(T a, T b) { return (a < b) | (b != b) ? b : a; }
template <class T> HOST_DEVICE T leaky_slope(T value, T negative_slope) { return value > 0 ? T(1) : negative_slope; }

}  // namespace dglpool
