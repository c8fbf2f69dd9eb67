// Every call into the CUDA runtime: on the tensors' device and torch's current stream, with its result checked.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cassert>
#include <string>

#include "common/context.h"

#ifdef NDEBUG
#error "The kernels refuse bad input with assert, so they must be built without NDEBUG."
#endif

namespace dglpool::cuda {

constexpr int kWarpSize = 32, kWarps = 8, kBlockSize = kWarps * kWarpSize;
constexpr Index kMaxItems = (Index{1} << 31) - 1;  // Of a grid, a sort or a scan.

using Counter = unsigned long long;  // What CUDA's 64-bit atomics take.

inline void succeed(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA error: ") + cudaGetErrorString(status));
}

inline int checked_items(Index count) {
  require(count <= kMaxItems, "On CUDA, one call takes at most ", kMaxItems, " rows or edges. Split the batch.");
  return int(count);
}

// Makes the call's device the current one for as long as it lives.
class OnStream {
 public:
  explicit OnStream(const Context& ctx) : stream_(static_cast<cudaStream_t>(ctx.stream)), device_(ctx.cuda_device) {
    succeed(cudaGetDevice(&previous_));
    if (previous_ != device_) succeed(cudaSetDevice(device_));
  }
  OnStream(const OnStream&) = delete;
  ~OnStream() {
    if (previous_ != device_) cudaSetDevice(previous_);
  }
  operator cudaStream_t() const { return stream_; }

 private:
  cudaStream_t stream_;
  int device_, previous_;
};

template <class... Parameters, class... Arguments>
void launch(const Context& ctx, void (*kernel)(Parameters...), Index blocks, const Arguments&... arguments) {
  if (blocks == 0) return;
  const OnStream stream(ctx);
  cudaLaunchConfig_t config = {};
  config.gridDim = dim3(checked_items(blocks));
  config.blockDim = dim3(kBlockSize);
  config.stream = stream;
  succeed(cudaLaunchKernelEx(&config, kernel, arguments...));
}

__device__ inline Index thread_index() { return Index(blockIdx.x) * kBlockSize + threadIdx.x; }

template <class Body> __global__ void __launch_bounds__(kBlockSize) each_kernel(Index count, Body body) {
  if (const Index i = thread_index(); i < count) body(i);
}

// A thread for each of `count` items.
template <class Body> void each(const Context& ctx, Index count, const Body& body) {
  launch(ctx, each_kernel<Body>, ceil_div(count, kBlockSize), count, body);
}

template <class T> T* filled_with_bytes(Context& ctx, Index count, int byte) {
  T* memory = ctx.scratch<T>(count);
  if (count) succeed(cudaMemsetAsync(memory, byte, count * sizeof(T), OnStream(ctx)));
  return memory;
}

template <class T> T* zeros(Context& ctx, Index count) { return filled_with_bytes<T>(ctx, count, 0); }

// Waits for the device. An op does this once at most, and only if the size of its result depends on the data.
template <class... Integers> std::array<Index, sizeof...(Integers)> read(const Context& ctx, const Integers*... from) {
  static_assert(((sizeof(Integers) == sizeof(Index)) && ...));
  const OnStream stream(ctx);
  std::array<Index, sizeof...(Integers)> values;
  Index* to = values.data();
  (succeed(cudaMemcpyAsync(to++, from, sizeof(Index), cudaMemcpyDeviceToHost, stream)), ...);
  succeed(cudaStreamSynchronize(stream));
  return values;
}

}  // namespace dglpool::cuda
