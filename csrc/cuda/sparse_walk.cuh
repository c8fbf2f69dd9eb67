// A warp's walk over many sparse rows, with every lane busy whether the rows are short or long.
#pragma once

#include "common/sparse.h"
#include "cuda/groups.cuh"

namespace dglpool::cuda {

// Each lane names a row, or -1. All lanes then call visit(the naming lane, entry) together, with -1 when idle.
template <class Visit> __device__ void for_each_entry(const Segments& rows, Index row, const Visit& visit) {
  const Index begin = row < 0 ? 0 : rows.begin(row);
  const Scan<Index> scan = Warp::scan(row < 0 ? 0 : rows.length(row));
  for (Index first = 0; first < scan.total; first += kWarpSize) {
    const Index i = first + Warp::rank();
    int lane = 0;
    for (int step = kWarpSize / 2; step > 0; step /= 2) lane += shuffle(scan.before, lane + step) <= i ? step : 0;
    const Index entry = shuffle(begin - scan.before, lane) + i;
    visit(lane, i < scan.total ? entry : -1);
  }
}

// The same over the rows of `right` that one row of `left` names: visit(entry of left, entry of right).
template <class Visit>
__device__ void for_each_product(const Pattern& left, Index row, const Segments& right, const Visit& visit) {
  for (Index first = left.rows.begin(row), end = left.rows.end(row); first < end; first += kWarpSize) {
    const Index own = first + Warp::rank();
    for_each_entry(right, own < end ? left.columns[own] : -1,
                   [&](int lane, Index entry) { visit(first + lane, entry); });
  }
}

// sums[at] += value, unless `at` is negative. Lanes that meet at one place take turns, lowest first.
template <class T> __device__ void add_in_order(T* sums, Index at, T value) {
  const unsigned rivals = __match_any_sync(kAllLanes, static_cast<long long>(at));
  const int own_turn = at < 0 ? -1 : __popc(rivals & ((1u << Warp::rank()) - 1));
  for (int turn = 0; __ballot_sync(kAllLanes, own_turn >= turn); ++turn) {
    if (own_turn == turn) sums[at] += value;
    __syncwarp();
  }
}

// Each warp has a workspace in global memory and takes rows in turn. This keeps their total within bounds.
inline Index blocks_with_workspace(Index rows, Index bytes_per_warp) {
  constexpr Index kBytes = Index{1} << 27, kMostBlocks = 1024;
  const Index affordable = greater<Index>(kBytes / (kWarps * greater<Index>(bytes_per_warp, 1)), 1);
  return lesser(lesser(affordable, kMostBlocks), ceil_div(rows, kWarps));
}

__device__ inline Index warp_index() { return thread_index() / kWarpSize; }
__device__ inline Index warp_count() { return Index(gridDim.x) * kWarps; }

}  // namespace dglpool::cuda
