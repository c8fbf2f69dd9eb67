// A sum of weighted exponentials that is built in one pass and cannot overflow.
#pragma once

#include "common/arithmetic.h"
#include "cuda/launch.cuh"

namespace dglpool::cuda {

// Stands for total * exp(largest).
template <class T> struct LogSum {
  T largest, total;

  __device__ static LogSum empty() { return {-infinity<T>(), 0}; }
  __device__ void operator+=(const LogSum& other) {
    const bool rises = largest < other.largest;
    const LogSum high = rises ? other : *this, low = rises ? *this : other;
    *this = {high.largest, high.total + low.total * T(exp(low.largest - softmax_shift(high.largest)))};
  }
};

}  // namespace dglpool::cuda
