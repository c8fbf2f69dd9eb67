// Device-wide scans and stable sorts, through CUB. Sorting turns a scatter into a gather, whose order is fixed.
#pragma once

#include "common/sparse.h"
#include "cuda/launch.cuh"

namespace dglpool::cuda {

// From lengths in offsets[0, count) to offsets[0, count].
void lengths_to_offsets(Context& ctx, Index* offsets, Index count);

struct Sorted {
  const uint64_t* keys;
  const Index* values;
};
// By the lowest `bits` bits. Equal keys keep their order.
Sorted sort_pairs(Context& ctx, const uint64_t* keys, const Index* values, Index count, int bits);
inline int bits_for(Index largest) { return 64 - __builtin_clzll(uint64_t(largest) | 1); }

// The positions that hold each key below `groups`, in order. Those that hold `groups` itself belong to no segment.
struct Grouped {
  Segments segments;
  const Index* positions;
};
Grouped group_by_key(Context& ctx, const Index* keys, Index count, Index groups);

// The segment of each item.
const Index* segment_ids(Context& ctx, const Segments& segments);

// Column j of a pattern as row j, with the entry that each came from.
struct Transposed : Pattern {
  const Index* entries;
};
Transposed transpose(Context& ctx, const Pattern& pattern);

}  // namespace dglpool::cuda
