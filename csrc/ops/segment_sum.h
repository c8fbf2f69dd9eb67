// Readout: the sum or mean of each segment's rows, and the broadcast that is its adjoint.
#pragma once

#include "common/context.h"
#include "common/sparse.h"

namespace dglpool {

template <class T> struct SegmentRows {
  Segments segments;
  Index width;
  bool mean;
  const T* values;
  T* out;

  HOST_DEVICE T scale(Index segment) const { return mean ? 1 / T(greater<Index>(segments.length(segment), 1)) : T(1); }
};
template <class T> struct SegmentSum : SegmentRows<T> {};
template <class T> struct SegmentBroadcast : SegmentRows<T> {};
DGLPOOL_DECLARE_FLOAT_KERNELS(SegmentSum)
DGLPOOL_DECLARE_FLOAT_KERNELS(SegmentBroadcast)

inline Tensor segment_sum(Context& ctx, Tensor values, Tensor offsets, bool mean) {
  const Segments segments = as_segments(offsets, values.rows());
  const Tensor out = ctx.empty(values.dtype, values.shape.with_rows(segments.count));
  DGLPOOL_RUN_FLOAT(ctx, values, SegmentSum, {segments, values.width(), mean, values.data<T>(), out.data<T>()});
  return out;
}

inline Tensor segment_broadcast(Context& ctx, Tensor values, Tensor offsets, Index num_rows, bool mean) {
  const Segments segments = as_segments(offsets.with_shape({values.rows() + 1}), num_rows);
  const Tensor out = ctx.empty(values.dtype, values.shape.with_rows(num_rows));
  DGLPOOL_RUN_FLOAT(ctx, values, SegmentBroadcast, {segments, values.width(), mean, values.data<T>(), out.data<T>()});
  return out;
}

}  // namespace dglpool
