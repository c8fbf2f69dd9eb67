// Finds the k best of a long segment without sorting it: each pass fixes eight more bits of the k-th best key.
// A block takes one chunk of the segment, and thread d speaks for digit d.
#pragma once

#include "common/score_order.h"
#include "cuda/groups.cuh"

namespace dglpool::cuda {

constexpr int kDigitBits = 8, kDigits = 1 << kDigitBits;
static_assert(kDigits == kBlockSize);

template <class T> struct RadixSelect {
  using Key = ScoreKey<T>;
  static constexpr int kFirstShift = 8 * sizeof(Key) - kDigitBits;

  Index begin, end;  // This block's chunk.
  uint32_t wanted;   // How many of the keys that start with `prefix` are kept.
  Key prefix;
  uint32_t better_before, ties_before;  // Keys below the prefix and equal to it, in the chunks before this one.

  // How many keys of the chunk go on from the prefix with this thread's digit.
  __device__ uint32_t count_digits(const T* scores, int shift) const {
    __shared__ uint32_t counts[kDigits];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (Index i = begin + threadIdx.x; i < end; i += kBlockSize) {
      const Key rest = (score_key(scores[i]) ^ prefix) >> shift;
      if (rest < kDigits) atomicAdd(&counts[rest], 1u);
    }
    __syncthreads();
    return counts[threadIdx.x];
  }

  // Takes that count for the whole segment, and for the chunks before this one.
  __device__ void fix_digit(int shift, uint32_t in_segment, uint32_t in_earlier_chunks) {
    __shared__ RadixSelect next;
    const uint64_t lower = Block::scan(pair(in_segment, in_earlier_chunks)).before;
    if (high(lower) < wanted && wanted <= high(lower) + in_segment)
      next = {begin,
              end,
              wanted - high(lower),
              prefix | Key(threadIdx.x) << shift,
              better_before + low(lower),
              in_earlier_chunks};
    __syncthreads();
    *this = next;
  }

  // Once every digit is fixed, writes the chunk's survivors in the order of their positions.
  __device__ void write_survivors(const T* scores, Index* out) const {
    scan_range<uint64_t>(
        Block{}, begin, end,
        [&](Index i) { return pair(score_key(scores[i]) < prefix, score_key(scores[i]) == prefix); },
        [&](Index i, uint64_t own, uint64_t before) {
          const uint32_t better = better_before + high(before), ties = ties_before + low(before);
          if (high(own) || (low(own) && ties < wanted)) out[better + lesser(ties, wanted)] = i;
        });
  }

  // Two counts go through one scan.
  __device__ static uint64_t pair(uint32_t first, uint32_t second) { return uint64_t(first) << 32 | second; }
  __device__ static uint32_t high(uint64_t counts) { return uint32_t(counts >> 32); }
  __device__ static uint32_t low(uint64_t counts) { return uint32_t(counts); }
};

}  // namespace dglpool::cuda
