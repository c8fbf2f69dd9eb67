// One tile of a dense product for each block, since the extension links no BLAS.
#pragma once

#include "cuda/launch.cuh"

namespace dglpool::cuda {

constexpr int kTileSide = 64;

// out (height, width) = left (height, depth) times the transpose of right (width, depth).
template <class T> struct DenseProduct {
  const T *left, *right;
  T* out;
  Index height, width, depth;
};

// Both factors pass through shared memory, and each thread keeps 4 x 4 results in registers.
template <class T> __device__ void multiply_tile(const DenseProduct<T>& product, Index first_row, Index first_column) {
  constexpr int kStep = 16, kOwn = kTileSide / kStep;
  static_assert(kStep * kStep == kBlockSize);
  __shared__ T left[kTileSide][kStep + 1], right[kTileSide][kStep + 1];  // The padding spreads a column over the banks.
  const int x = threadIdx.x % kStep, y = threadIdx.x / kStep;
  T sums[kOwn][kOwn] = {};
  for (Index k = x; k - x < product.depth; k += kStep) {
    for (int i = y; i < kTileSide; i += kStep) {
      const Index row = first_row + i, column = first_column + i;
      left[i][x] = k < product.depth && row < product.height ? product.left[row * product.depth + k] : T(0);
      right[i][x] = k < product.depth && column < product.width ? product.right[column * product.depth + k] : T(0);
    }
    __syncthreads();
    for (int step = 0; step < kStep; ++step) {
      for (int i = 0; i < kOwn; ++i) {
        for (int j = 0; j < kOwn; ++j) sums[i][j] += left[y + i * kStep][step] * right[x + j * kStep][step];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < kOwn; ++i) {
    for (int j = 0; j < kOwn; ++j) {
      const Index row = first_row + y + i * kStep, column = first_column + x + j * kStep;
      if (row < product.height && column < product.width) product.out[row * product.width + column] = sums[i][j];
    }
  }
}

}  // namespace dglpool::cuda
