// Lets a test send CPU tensors to either set of kernels.
#pragma once

extern "C" {
__attribute__((used, visibility("default"))) inline bool emulate_cuda = false;
}
#define DGLPOOL_ON_CUDA(ctx) emulate_cuda
