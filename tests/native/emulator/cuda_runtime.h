// Stands in for CUDA, so that g++ can build the kernel sources and run them on the CPU under the sanitizers.
//
// A block's threads are fibers, and barriers and warp calls are the only points at which they switch. Each thread thus
// runs as far ahead of the others as the code lets it, in an order that flips from block to block. That shows a missing
// barrier, a warp call that not all lanes reach, and an access out of bounds or out of alignment.
// It cannot check CUB, streams or a missing atomic.
#pragma once

#include <math.h>

#include <cstdint>
#include <cstring>
#include <functional>

#define __global__
#define __device__
#define __shared__ static
#define __launch_bounds__(threads)

struct dim3 {
  unsigned x;
  dim3(unsigned size = 1) : x(size) {}
};
inline dim3 threadIdx, blockIdx, gridDim;

namespace emulator {

void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& kernel);
void meet_block(int line);
// Waits for the warp's other lanes, and returns what each of them brought.
const uint64_t* meet_warp(uint64_t value, int line);

template <class Test> unsigned lanes_where(const uint64_t* values, const Test& test) {
  unsigned lanes = 0;
  for (int lane = 0; lane < 32; ++lane) lanes |= unsigned(test(values[lane])) << lane;
  return lanes;
}

}  // namespace emulator

#define __syncthreads() emulator::meet_block(__LINE__)
#define __syncwarp() emulator::meet_warp(0, __LINE__)
inline uint32_t __shfl_sync(unsigned, uint32_t value, int lane, int line = __builtin_LINE()) {
  return emulator::meet_warp(value, line)[lane % 32];
}
inline unsigned __ballot_sync(unsigned, bool vote, int line = __builtin_LINE()) {
  return emulator::lanes_where(emulator::meet_warp(vote, line), [](uint64_t other) { return other != 0; });
}
inline unsigned __match_any_sync(unsigned, long long value, int line = __builtin_LINE()) {
  return emulator::lanes_where(emulator::meet_warp(value, line), [=](long long other) { return other == value; });
}

#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __ffs __builtin_ffs
#define __ffsll __builtin_ffsll

template <class T> T atomicExch(T* at, T value) {
  const T previous = *at;
  *at = value;
  return previous;
}
template <class T> T atomicAdd(T* at, T value) { return atomicExch(at, T(*at + value)); }
template <class T> T atomicOr(T* at, T value) { return atomicExch(at, T(*at | value)); }
template <class T> T atomicMax(T* at, T value) { return atomicExch(at, *at < value ? value : *at); }

enum cudaError_t { cudaSuccess };
enum cudaMemcpyKind { cudaMemcpyDeviceToHost };
using cudaStream_t = struct Stream*;
struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  cudaStream_t stream;
};

inline const char* cudaGetErrorString(cudaError_t) { return ""; }
inline cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
inline cudaError_t cudaSetDevice(int) { return cudaSuccess; }
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
inline cudaError_t cudaMemsetAsync(void* to, int byte, size_t size, cudaStream_t) {
  return memset(to, byte, size), cudaSuccess;
}
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind, cudaStream_t) {
  return memcpy(to, from, size), cudaSuccess;
}
template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  emulator::run_grid(config->gridDim.x, config->blockDim.x, [&] { kernel(arguments...); });
  return cudaSuccess;
}
