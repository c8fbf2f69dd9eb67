// Dense products segment by segment, which coarsen by a soft assignment without padding.
#pragma once

#include "common/context.h"
#include "common/sparse.h"

namespace dglpool {

// out[s] = left[rows of s]^T right[rows of s], of shape (height, width).
template <class T> struct SegmentOuter {
  Segments segments;
  Index height, width;
  const T* left;
  const T* right;
  T* out;
};
DGLPOOL_DECLARE_FLOAT_KERNELS(SegmentOuter)

// out[rows of s] = values[rows of s] matrices[s], or times its transpose.
template <class T> struct SegmentMatmul {
  Segments segments;
  Index depth, width;
  bool transposed;
  const T* values;
  const T* matrices;
  T* out;

  HOST_DEVICE Index depth_stride() const { return transposed ? 1 : width; }
  HOST_DEVICE Index width_stride() const { return transposed ? depth : 1; }
};
DGLPOOL_DECLARE_FLOAT_KERNELS(SegmentMatmul)

inline Tensor segment_outer(Context& ctx, Tensor left, Tensor right, Tensor offsets) {
  const Segments segments = as_segments(offsets, left.with_ndim(2).rows());
  right.with_ndim(2).with_shape({left.rows(), right.width()});
  const Tensor out = ctx.empty(left.dtype, {segments.count, left.width(), right.width()});
  DGLPOOL_RUN_FLOAT(ctx, left, SegmentOuter, segments, left.width(), right.width(), left.data<T>(), right.data<T>(),
                    out.data<T>());
  return out;
}

inline Tensor segment_matmul(Context& ctx, Tensor values, Tensor matrices, Tensor offsets, bool transposed) {
  const Segments segments = as_segments(offsets, values.with_ndim(2).rows());
  const Index depth = values.width(), width = matrices.with_ndim(3).shape[transposed ? 1 : 2];
  matrices.with_shape({segments.count, transposed ? width : depth, transposed ? depth : width});
  const Tensor out = ctx.empty(values.dtype, {values.rows(), width});
  DGLPOOL_RUN_FLOAT(ctx, values, SegmentMatmul, segments, depth, width, transposed, values.data<T>(),
                    matrices.data<T>(), out.data<T>());
  return out;
}

}  // namespace dglpool
