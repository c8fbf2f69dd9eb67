// Attention over each root's subtrees, without building their concatenated features.
//
// A subtree's score is the sum of its nodes' `scores` (nodes, slots, heads), plus any `bias`. `values` is either
//   (nodes, width), mixed slot by slot into (roots, heads, slots, width), to be projected afterwards, or
//   (nodes, slots, heads, width), projected already and summed into (roots, heads, width).
#pragma once

#include <tuple>

#include "common/arithmetic.h"
#include "common/context.h"
#include "common/sparse.h"

namespace dglpool {

template <class T> struct SubtreeInputs {
  Segments roots;  // The subtrees of each root.
  Index nodes, slots, heads, width;
  bool projected;
  const Index* subtrees;
  const T* values;
  const T* scores;
  const T* bias;     // Optional, (subtrees, heads).
  const T* dropout;  // Optional factors on the weights, (subtrees, heads).
  T negative_slope;

  HOST_DEVICE Index score_at(Index node, Index slot, Index head) const { return (node * slots + slot) * heads + head; }
  HOST_DEVICE Index value_at(Index node, Index slot, Index head) const {
    return (projected ? score_at(node, slot, head) : node) * width;
  }
  HOST_DEVICE Index out_at(Index root, Index slot, Index head) const {
    return (projected ? root * heads + head : (root * heads + head) * slots + slot) * width;
  }
  HOST_DEVICE T kept(Index subtree, Index head) const { return dropout ? dropout[subtree * heads + head] : T(1); }
  HOST_DEVICE T raw_score(Index subtree, Index head) const {
    T sum = bias ? bias[subtree * heads + head] : T(0);
    for (Index slot = 0; slot < slots; ++slot) {
      const Index node = subtrees[subtree * slots + slot];
      const T score = scores[score_at(greater<Index>(node, 0), slot, head)];
      sum += node < 0 ? T(0) : score;
    }
    return sum;
  }
  HOST_DEVICE T score(Index subtree, Index head) const {
    const T raw = raw_score(subtree, head);
    return raw * leaky_slope(raw, negative_slope);
  }
};

template <class T> struct SubtreeAttention : SubtreeInputs<T> {
  T* out;
  T* weights;  // Before dropout.
};
DGLPOOL_DECLARE_FLOAT_KERNELS(SubtreeAttention)

template <class T> struct SubtreeAttentionBackward : SubtreeInputs<T> {
  const T* weights;
  const T* grad_out;
  const T* grad_weights;  // Optional.
  T* grad_values;         // Null when not wanted.
  T* grad_scores;
  T* grad_raw;  // Of each subtree's score before the leaky ReLU, and so of its bias.
};
DGLPOOL_DECLARE_FLOAT_KERNELS(SubtreeAttentionBackward)

struct SubtreeArguments {
  Tensor values, scores, subtrees, offsets, bias, dropout;
  double negative_slope;

  bool projected() const { return values.shape.ndim == 4; }
  Index width() const { return values.shape[projected() ? 3 : 1]; }
  Shape weights_shape() const { return {subtrees.with_ndim(2).rows(), scores.with_ndim(3).shape[2]}; }
  Shape out_shape() const {
    const Index nodes = scores.with_ndim(3).rows(), slots = scores.shape[1], heads = scores.shape[2];
    values.with_shape(projected() ? Shape{nodes, slots, heads, width()} : Shape{nodes, width()});
    return projected() ? Shape{nodes, heads, width()} : Shape{nodes, heads, slots, width()};
  }
  template <class T> SubtreeInputs<T> inputs() const {
    const Index nodes = scores.rows(), slots = scores.shape[1], count = subtrees.rows();
    return {as_segments(offsets.with_shape({nodes + 1}), count),
            nodes,
            slots,
            scores.shape[2],
            width(),
            projected(),
            subtrees.with_shape({count, slots}).data<Index>(),
            values.data<T>(),
            scores.data<T>(),
            bias.with_shape(weights_shape()).data<T>(),
            dropout.with_shape(weights_shape()).data<T>(),
            T(negative_slope)};
  }
};

inline std::tuple<Tensor, Tensor> subtree_attention(Context& ctx, Tensor values, Tensor scores, Tensor subtrees,
                                                    Tensor offsets, Tensor bias, Tensor dropout,
                                                    double negative_slope) {
  const SubtreeArguments arguments{values, scores, subtrees, offsets, bias, dropout, negative_slope};
  const Tensor out = ctx.empty(values.dtype, arguments.out_shape());
  const Tensor weights = ctx.empty(values.dtype, arguments.weights_shape());
  DGLPOOL_RUN_FLOAT(ctx, values, SubtreeAttention, arguments.inputs<T>(), out.data<T>(), weights.data<T>());
  return {out, weights};
}

inline std::tuple<Tensor, Tensor, Tensor> subtree_attention_backward(Context& ctx, Tensor values, Tensor scores,
                                                                     Tensor subtrees, Tensor offsets, Tensor bias,
                                                                     Tensor dropout, double negative_slope,
                                                                     Tensor weights, Tensor grad_out,
                                                                     Tensor grad_weights, bool values_need_grad) {
  const SubtreeArguments arguments{values, scores, subtrees, offsets, bias, dropout, negative_slope};
  grad_out.with_shape(arguments.out_shape());
  weights.with_shape(arguments.weights_shape());
  const Tensor grad_values = ctx.empty(values.dtype, values_need_grad ? values.shape : Shape{0});
  const Tensor grad_scores = ctx.empty(values.dtype, scores.shape), grad_raw = ctx.empty(values.dtype, weights.shape);
  DGLPOOL_RUN_FLOAT(ctx, values, SubtreeAttentionBackward, arguments.inputs<T>(), weights.data<T>(), grad_out.data<T>(),
                    grad_weights.with_shape(weights.shape).data<T>(),
                    values_need_grad ? grad_values.data<T>() : nullptr, grad_scores.data<T>(), grad_raw.data<T>());
  return {grad_values, grad_scores, grad_raw};
}

}  // namespace dglpool
