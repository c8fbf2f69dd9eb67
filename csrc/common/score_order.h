// The order of top-k as unsigned keys: a smaller key is a better score, -0 ties with 0, NaN is last.
#pragma once

#include <type_traits>

#include "common/portable.h"

namespace dglpool {

template <class T> using ScoreKey = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <class T> HOST_DEVICE ScoreKey<T> score_key(T score) {
  using Key = ScoreKey<T>;
  constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  const Key bits = bit_cast<Key>(score + T(0));
  const Key key = (bits & kSign) ? bits : bits ^ (kSign - 1);
  return score != score ? ~Key{0} : key;
}

}  // namespace dglpool
