// Where a call runs, how it gets memory, and how it reaches that device's kernel.
#pragma once

#include "common/tensor.h"

namespace dglpool {

class Context {
 public:
  int threads = 1;
  int cuda_device = -1;
  void* stream = nullptr;

  // Memory from torch on the call's device. Never call this inside a parallel region.
  virtual Tensor empty(DType dtype, const Shape& shape) = 0;

  template <class T> T* scratch(Index count) {
    return static_cast<T*>(empty(DType::kByte, {count * Index{sizeof(T)}}).address);
  }

 protected:
  ~Context() = default;
};

// A job is a struct of pointers and sizes with an overload of `run` for each device.
#define DGLPOOL_DECLARE_KERNELS(Job) \
  namespace cpu {                    \
  void run(Context&, const Job&);    \
  }                                  \
  namespace cuda {                   \
  void run(Context&, const Job&);    \
  }

#define DGLPOOL_DECLARE_FLOAT_KERNELS(Job)              \
  namespace cpu {                                       \
  template <class T> void run(Context&, const Job<T>&); \
  }                                                     \
  namespace cuda {                                      \
  template <class T> void run(Context&, const Job<T>&); \
  }

#define DGLPOOL_INSTANTIATE(Job)                  \
  template void run(Context&, const Job<float>&); \
  template void run(Context&, const Job<double>&)

// The tests' emulator replaces this, to send CPU tensors to the CUDA sources.
#ifndef DGLPOOL_ON_CUDA
#define DGLPOOL_ON_CUDA(ctx) ((ctx).cuda_device >= 0)
#endif

#ifdef DGLPOOL_WITH_CUDA
#define DGLPOOL_RUN(ctx, ...) (DGLPOOL_ON_CUDA(ctx) ? cuda::run(ctx, __VA_ARGS__) : cpu::run(ctx, __VA_ARGS__))
#else
#define DGLPOOL_RUN(ctx, ...) cpu::run(ctx, __VA_ARGS__)
#endif

// Runs Job<T>{...}, where T is the float type of `like` and may be named in the arguments.
#define DGLPOOL_RUN_FLOAT(ctx, like, Job, ...) \
  do {                                         \
    if ((like).dtype == DType::kFloat64) {     \
      using T = double;                        \
      DGLPOOL_RUN(ctx, Job<T>{__VA_ARGS__});   \
    } else {                                   \
      using T = float;                         \
      DGLPOOL_RUN(ctx, Job<T>{__VA_ARGS__});   \
    }                                          \
  } while (false)

}  // namespace dglpool
