// What CUB documents, not what it does.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <vector>

namespace cub::DeviceRadixSort {

template <class Value>
cudaError_t SortPairs(void* storage, size_t&, const uint64_t* keys, uint64_t* sorted_keys, const Value* values,
                      Value* sorted_values, int count, int begin_bit, int end_bit, cudaStream_t) {
  if (!storage) return cudaSuccess;
  std::vector<std::pair<uint64_t, int>> order;
  for (int i = 0; i < count; ++i) order.emplace_back(keys[i] << (64 - end_bit) >> (64 - end_bit + begin_bit), i);
  std::sort(order.begin(), order.end());
  for (int i = 0; i < count; ++i) sorted_keys[i] = keys[order[i].second], sorted_values[i] = values[order[i].second];
  return cudaSuccess;
}

}  // namespace cub::DeviceRadixSort
