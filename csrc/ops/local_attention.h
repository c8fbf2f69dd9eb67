// AttPool's local attention, c_i A_ii exp(s_i) / sum_j A_ij exp(s_j), and its logarithm for ranking.
// c_i is the row's sum, or 1 / A_ii. Sums are in float64, so that symmetric nodes nearly always tie exactly.
#pragma once

#include <tuple>

#include "common/arithmetic.h"
#include "common/context.h"
#include "common/sparse.h"

namespace dglpool {

template <class T> struct LocalAttention {
  Matrix<T> adjacency;
  const T* scores;
  bool scale_by_degree;
  T* attention;
  T* log_attention;

  // `total` is sum_j A_ij exp(s_j - shift).
  HOST_DEVICE void write(Index node, double diagonal, double degree, double shift, double total) const {
    const double factor = scale_by_degree ? degree * diagonal : 1.0;
    const double logarithm = diagonal > 0 ? (scores[node] - shift) + log(factor / total) : -infinity<double>();
    log_attention[node] = T(logarithm);
    attention[node] = T(exp(logarithm));
  }
};
DGLPOOL_DECLARE_FLOAT_KERNELS(LocalAttention)

template <class T> struct LocalAttentionBackward {
  Matrix<T> adjacency;
  const T* scores;
  const T* grad_log;  // The gradient with respect to the logarithm of the attention.
  bool symmetric;
  T* grad_scores;
  T* log_totals;  // log sum_j A_ij exp(s_j) where grad_log is not 0, for the gradient of the weights.
};
DGLPOOL_DECLARE_FLOAT_KERNELS(LocalAttentionBackward)

inline std::tuple<Tensor, Tensor> local_attention(Context& ctx, Tensor scores, Tensor indptr, Tensor indices,
                                                  Tensor weights, bool scale_by_degree, bool /*symmetric*/) {
  const Pattern pattern = as_pattern(indptr, indices, scores.length(), scores.length());
  const Tensor attention = ctx.empty(scores.dtype, scores.shape), log_attention = ctx.empty(scores.dtype, scores.shape);
  DGLPOOL_RUN_FLOAT(ctx, scores, LocalAttention, as_matrix<T>(pattern, weights), scores.data<T>(), scale_by_degree,
                    attention.data<T>(), log_attention.data<T>());
  return {attention, log_attention};
}

inline std::tuple<Tensor, Tensor> local_attention_backward(Context& ctx, Tensor grad_log, Tensor scores, Tensor indptr,
                                                           Tensor indices, Tensor weights, bool symmetric) {
  const Pattern pattern = as_pattern(indptr, indices, scores.length(), scores.length());
  const Tensor grad_scores = ctx.empty(scores.dtype, scores.shape), log_totals = ctx.empty(scores.dtype, scores.shape);
  DGLPOOL_RUN_FLOAT(ctx, scores, LocalAttentionBackward, as_matrix<T>(pattern, weights), scores.data<T>(),
                    grad_log.with_shape(scores.shape).data<T>(), symmetric, grad_scores.data<T>(),
                    log_totals.data<T>());
  return {grad_scores, log_totals};
}

}  // namespace dglpool
