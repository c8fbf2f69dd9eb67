// Reduces each segment's items, column by column, in a fixed order and with no atomics.
//
// Neighbouring lanes take neighbouring columns, and the other threads of the group share the items. A warp takes a
// short segment and a block a long one. A giant one is first cut into pieces, a block for each.
//
// A reduction R has a plain `State`, and on the device:
//   start()                                 the state of no items
//   add(state, segment, item, column)
//   merge(state, other)
//   finish(state, segment, column)          once; or, if R::kEachItem,
//   finish(state, segment, item, column)    for every item
#pragma once

#include "common/sparse.h"
#include "cuda/groups.cuh"

namespace dglpool::cuda {

// How many lanes lie side by side along a row of this width.
inline int lanes_for(Index width) {
  int lanes = 1;
  while (lanes < lesser<Index>(width, kWarpSize)) lanes *= 2;
  return lanes;
}

struct Piece {
  Index segment, begin, end;
};

template <class R> struct Reducer {
  using State = typename R::State;
  static constexpr Index kItemsPerThread = 32;

  R reduction;
  Segments segments;
  Index width;
  int lanes;
  State* partials;  // (tiles, 2, width)

  HOST_DEVICE Index chunks() const { return ceil_div(width, lanes); }
  HOST_DEVICE Index tile_size() const { return kItemsPerThread * kBlockSize / lanes; }
  __device__ Index task() const { return blockIdx.x / unsigned(chunks()); }
  __device__ Index column() const { return Index(blockIdx.x % unsigned(chunks())) * lanes + threadIdx.x % lanes; }

  // A giant segment is longer than a tile, so a tile meets at most two: at its first item and at its last.
  __device__ State& partial(Index segment, Index tile) const {
    return partials[(2 * tile + (segments.begin(segment) > tile * tile_size())) * width + column()];
  }
  __device__ bool find_piece(Piece& piece) const {
    const Index begin = task() / 2 * tile_size(), end = lesser(begin + tile_size(), segments.total);
    const bool at_last = task() % 2;
    const Index segment = segments.containing(at_last ? end - 1 : begin);
    if (segment == segments.count || segments.length(segment) <= tile_size()) return false;
    piece = {segment, greater(begin, segments.begin(segment)), lesser(end, segments.end(segment))};
    return at_last == (piece.begin > begin);
  }

  template <class Group, class Visit> __device__ void share(Group, Index begin, Index end, const Visit& visit) const {
    if (column() >= width) return;
    for (Index i = begin + Group::rank() / lanes, step = Group::kSize / lanes; i < end; i += step) visit(i);
  }
  template <class Group> __device__ State merged(Group, const State& own) const {
    return Group::merge_all(own, lanes, [&](State& state, const State& other) { reduction.merge(state, other); });
  }
  template <class Group> __device__ State reduce(Group group, const Piece& piece) const {
    State state = reduction.start();
    const Index own = column();
    share(group, piece.begin, piece.end, [&](Index item) { reduction.add(state, piece.segment, item, own); });
    return merged(group, state);
  }
  template <class Group> __device__ bool writes(Group) const { return Group::rank() < lanes && column() < width; }
  template <class Group> __device__ void finish(Group group, const Piece& piece, const State& state) const {
    const Index own = column();
    if constexpr (R::kEachItem) {
      share(group, piece.begin, piece.end, [&](Index item) { reduction.finish(state, piece.segment, item, own); });
    } else {
      if (writes(group)) reduction.finish(state, piece.segment, own);
    }
  }

  __device__ void merge_pieces(const Piece& whole) const {
    const Index first = whole.begin / tile_size();
    State state = reduction.start();
    share(Block{}, first, ceil_div(whole.end, tile_size()),
          [&](Index tile) { reduction.merge(state, partial(whole.segment, tile)); });
    state = merged(Block{}, state);
    if (!R::kEachItem) {
      finish(Block{}, whole, state);
    } else if (writes(Block{})) {
      partial(whole.segment, first) = state;
    }
  }
};

template <class R> __global__ void __launch_bounds__(kBlockSize) reduce_pieces(Reducer<R> reducer) {
  Piece piece;
  if (!reducer.find_piece(piece)) return;
  const typename R::State state = reducer.reduce(Block{}, piece);
  if (reducer.writes(Block{})) reducer.partial(piece.segment, reducer.task() / 2) = state;
}

template <class R> __global__ void __launch_bounds__(kBlockSize) reduce_segments(Reducer<R> reducer) {
  const Segments segments = reducer.segments;
  const Index warp_limit = reducer.tile_size() / kWarps;
  for_each_segment(
      reducer.task(), segments.count, [&](Index segment) { return segments.length(segment) <= warp_limit; },
      [&](auto group, Index segment) {
        const Piece whole{segment, segments.begin(segment), segments.end(segment)};
        if (group.kSize == kBlockSize && segments.length(segment) > reducer.tile_size()) {
          reducer.merge_pieces(whole);
        } else {
          reducer.finish(group, whole, reducer.reduce(group, whole));
        }
      });
}

template <class R> __global__ void __launch_bounds__(kBlockSize) finish_pieces(Reducer<R> reducer) {
  Piece piece;
  if (!reducer.find_piece(piece) || reducer.column() >= reducer.width) return;
  const Index first_tile = reducer.segments.begin(piece.segment) / reducer.tile_size();
  const typename R::State state = reducer.partial(piece.segment, first_tile);
  reducer.finish(Block{}, piece, state);
}

template <class R> void reduce(Context& ctx, const Segments& segments, Index width, const R& reduction) {
  Reducer<R> reducer{reduction, segments, width, lanes_for(width), nullptr};
  const Index pieces = segments.total > reducer.tile_size() ? 2 * ceil_div(segments.total, reducer.tile_size()) : 0;
  if (pieces) reducer.partials = ctx.scratch<typename R::State>(pieces * width);
  launch(ctx, reduce_pieces<R>, pieces * reducer.chunks(), reducer);
  launch(ctx, reduce_segments<R>, blocks_for_segments(segments.count) * reducer.chunks(), reducer);
  if constexpr (R::kEachItem) launch(ctx, finish_pieces<R>, pieces * reducer.chunks(), reducer);
}

// The start and merge of any reduction whose state adds up.
template <class Sum> struct Summing {
  using State = Sum;
  static constexpr bool kEachItem = false;
  __device__ Sum start() const { return {}; }
  __device__ void merge(Sum& sum, const Sum& other) const { sum += other; }
};

template <class Sum, class Term, class Store> struct SumOfTerms : Summing<Sum> {
  Term term;
  Store store;
  __device__ void add(Sum& sum, Index segment, Index item, Index column) const { sum += term(segment, item, column); }
  __device__ void finish(Sum sum, Index segment, Index column) const { store(segment, column, sum); }
};

// store(segment, column, the sum of term(segment, item, column) over the segment's items).
template <class Sum, class Term, class Store>
void sum_terms(Context& ctx, const Segments& segments, Index width, const Term& term, const Store& store) {
  reduce(ctx, segments, width, SumOfTerms<Sum, Term, Store>{{}, term, store});
}

}  // namespace dglpool::cuda
