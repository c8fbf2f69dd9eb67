// The positions of the k best scores of each segment.
#pragma once

#include <tuple>

#include "common/context.h"
#include "common/limits.h"
#include "common/score_order.h"
#include "common/sparse.h"

namespace dglpool {

template <class T> struct TopK {
  Segments segments;
  const T* scores;
  const Index* k;
  Index k_stride;  // 0 when one k serves every segment.
  bool sorted;
  Index* kept_offsets;
  Tensor* kept;  // The kernel allocates it, once it knows the size.

  HOST_DEVICE Index wanted(Index segment) const { return k[segment * k_stride]; }
};
DGLPOOL_DECLARE_FLOAT_KERNELS(TopK)

inline std::tuple<Tensor, Tensor> segment_topk(Context& ctx, Tensor scores, Tensor offsets, Tensor k, bool sorted) {
  const Segments segments = as_segments(offsets, scores.length());
  require(segments.total <= kMaxRankedScores, "Top-k takes at most ", kMaxRankedScores,
          " scores a call. Split the batch.");
  if (k.shape.ndim > 0) k.with_shape({segments.count});
  const Tensor kept_offsets = ctx.empty(DType::kInt64, offsets.shape);
  Tensor kept;
  DGLPOOL_RUN_FLOAT(ctx, scores, TopK, segments, scores.data<T>(), k.data<Index>(), k.shape.ndim, sorted,
                    kept_offsets.data<Index>(), &kept);
  return {kept, kept_offsets};
}

}  // namespace dglpool
