// A counter generator in integers only, so that a seed means the same on every device.
#pragma once

#include "common/portable.h"

namespace dglpool {

using Wide = unsigned __int128;

class Random {
 public:
  HOST_DEVICE Random(Index seed, Index key) : counter_(mix(mix(uint64_t(seed) + kStep) + uint64_t(key) * kStep)) {}

  HOST_DEVICE uint64_t next() { return mix(counter_ += kStep); }

  // The bias is at most bound / 2^64.
  HOST_DEVICE Index below(Index bound) { return Index((Wide(next()) * uint64_t(bound)) >> 64); }

  HOST_DEVICE Wide below_wide(Wide bound) {
    Wide mask = bound - 1;
    for (int shift = 1; shift < 128; shift *= 2) mask |= mask >> shift;
    for (;;) {
      Wide draw = next();
      if (mask >> 64) draw |= Wide(next()) << 64;
      if ((draw & mask) < bound) return draw & mask;
    }
  }

 private:
  // The constants are SplitMix64's (Steele, Lea and Flood, 2014).
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c15;
  HOST_DEVICE static uint64_t mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t counter_;
};

}  // namespace dglpool
