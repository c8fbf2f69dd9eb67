// A warp and a block behind one interface, so that a segment gets whichever its own length calls for.
// Every thread of a group must make each of these calls.
#pragma once

#include "cuda/launch.cuh"

namespace dglpool::cuda {

constexpr unsigned kAllLanes = 0xffffffff;

// Another lane's value, of any plain type.
template <class Value> __device__ Value shuffle(Value value, int lane) {
  static_assert(sizeof(Value) % 4 == 0);
  uint32_t words[sizeof(Value) / 4];
  memcpy(words, &value, sizeof(Value));
  for (uint32_t& word : words) word = __shfl_sync(kAllLanes, word, lane);
  memcpy(&value, words, sizeof(Value));
  return value;
}

template <class Value> struct Scan {
  Value before, total;
};

struct Warp {
  static constexpr int kSize = kWarpSize;
  __device__ static int rank() { return threadIdx.x % kWarpSize; }

  // Merges the states of the threads whose ranks are equal modulo `lanes`, a power of two, and gives it to them all.
  template <class State, class Merge> __device__ static State merge_all(State state, int lanes, const Merge& merge) {
    for (int step = lanes; step < kWarpSize; step *= 2) merge(state, shuffle(state, rank() ^ step));
    return state;
  }

  template <class Value> __device__ static Value sum(Value value) {
    return merge_all(value, 1, [](Value& total, Value other) { total += other; });
  }

  template <class Value> __device__ static Scan<Value> scan(Value value) {
    Value sum = value;
    for (int step = 1; step < kWarpSize; step *= 2) {
      const Value earlier = shuffle(sum, greater(rank() - step, 0));
      if (rank() >= step) sum += earlier;
    }
    return {sum - value, shuffle(sum, kWarpSize - 1)};
  }
};

struct Block {
  static constexpr int kSize = kBlockSize;
  __device__ static int rank() { return threadIdx.x; }
  __device__ static int warp() { return threadIdx.x / kWarpSize; }

  template <class State, class Merge> __device__ static State merge_all(State state, int lanes, const Merge& merge) {
    __shared__ State states[kWarps][kWarpSize];
    states[warp()][Warp::rank()] = Warp::merge_all(state, lanes, merge);
    __syncthreads();
    state = states[0][rank() % lanes];
    for (int other = 1; other < kWarps; ++other) merge(state, states[other][rank() % lanes]);
    __syncthreads();
    return state;
  }

  template <class Value> __device__ static Scan<Value> scan(Value value) {
    __shared__ Value totals[kWarps];
    const Scan<Value> in_warp = Warp::scan(value);
    if (Warp::rank() == 0) totals[warp()] = in_warp.total;
    __syncthreads();
    Scan<Value> result{in_warp.before, 0};
    for (int other = 0; other < kWarps; ++other) {
      if (other < warp()) result.before += totals[other];
      result.total += totals[other];
    }
    __syncthreads();
    return result;
  }
};

// Few segments get a block each, so that long ones fill the device. Many share, so that short ones do.
HOST_DEVICE Index segments_per_block(Index count) { return lesser<Index>(1 + count / 1024, kWarps); }
HOST_DEVICE Index blocks_for_segments(Index count) { return ceil_div(count, segments_per_block(count)); }

// Calls body(group, segment) for this block's segments: with a Warp if it is short, and otherwise with the Block.
template <class IsShort, class Body>
__device__ void for_each_segment(Index block, Index count, const IsShort& is_short, const Body& body) {
  const Index first = block * segments_per_block(count), last = lesser(first + segments_per_block(count), count);
  if (const Index own = first + Block::warp(); own < last && is_short(own)) body(Warp{}, own);
  for (Index segment = first; segment < last; ++segment) {
    if (!is_short(segment)) body(Block{}, segment);
  }
}

// Calls visit(i, value(i), the sum of the values before it) for each i in [begin, end), and returns the total.
template <class Value, class Group, class ValueOf, class Visit>
__device__ Value scan_range(Group, Index begin, Index end, const ValueOf& value_of, const Visit& visit) {
  Value carried = 0;
  for (Index first = begin; first < end; first += Group::kSize) {
    const Index i = first + Group::rank();
    const Value value = i < end ? Value(value_of(i)) : Value(0);
    const Scan<Value> scan = Group::scan(value);
    if (i < end) visit(i, value, carried + scan.before);
    carried += scan.total;
  }
  return carried;
}

// Up to this length, scanning by a warp is quicker than waiting at a block's barriers.
constexpr Index kWarpScanLimit = 256;

}  // namespace dglpool::cuda
