// Reverses 256 numbers through shared memory and swaps neighbours, with the fault that the argument names.
#include <string>
#include <vector>

#include "cuda/rows.cuh"

using namespace dglpool::cuda;

enum Fault { kNone, kMissingBarrier, kDivergentShuffle, kOutOfBounds, kMisaligned };

__global__ void reverse(int* numbers, Fault fault) {
  __shared__ int staged[kBlockSize];
  staged[threadIdx.x] = numbers[threadIdx.x + (fault == kOutOfBounds)];
  if (fault == kMisaligned) Pack<int, 4>{}.store(numbers + 1, 0);
  if (fault != kMissingBarrier) __syncthreads();
  int value = staged[kBlockSize - 1 - threadIdx.x];
  if (fault != kDivergentShuffle || threadIdx.x % 2) value = shuffle(value, Warp::rank() ^ 1);
  numbers[threadIdx.x] = value;
}

int main(int, char** arguments) {
  std::vector<int> numbers(kBlockSize);
  for (int i = 0; i < kBlockSize; ++i) numbers[i] = i;
  const cudaLaunchConfig_t config{1, kBlockSize, nullptr};
  cudaLaunchKernelEx(&config, reverse, numbers.data(), Fault(std::stoi(arguments[1])));
  for (int i = 0; i < kBlockSize; ++i) dglpool::require(numbers[i] == kBlockSize - 1 - (i ^ 1), "wrong result");
}
