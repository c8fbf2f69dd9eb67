// The few words that let one function compile for both the host and the device.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HOST_DEVICE inline
#endif

namespace dglpool {

using Index = int64_t;

template <class T> HOST_DEVICE T lesser(T a, T b) { return b < a ? b : a; }
template <class T> HOST_DEVICE T greater(T a, T b) { return a < b ? b : a; }
HOST_DEVICE Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

template <class To, class From> HOST_DEVICE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

template <class T> HOST_DEVICE T infinity() { return T(bit_cast<float>(0x7f800000u)); }

// How many of the ascending items are at most `value`.
template <class T> HOST_DEVICE Index count_up_to(const T* items, Index count, T value) {
  if (count == 0) return 0;
  const T* base = items;
  while (count > 1) {
    const Index half = count / 2;
    base += base[half] <= value ? half : 0;
    count -= half;
  }
  return base - items + (*base <= value);
}

}  // namespace dglpool
