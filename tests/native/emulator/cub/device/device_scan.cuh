// What CUB documents, not what it does.
#pragma once

#include <cuda_runtime.h>

#include <utility>

namespace cub::DeviceScan {

template <class T> cudaError_t ExclusiveSum(void* storage, size_t&, const T* in, T* out, int count, cudaStream_t) {
  T sum = 0;
  for (int i = 0; storage && i < count; ++i) out[i] = std::exchange(sum, sum + in[i]);
  return cudaSuccess;
}

}  // namespace cub::DeviceScan
