#include "ops/gate_rows.h"

#include <algorithm>

#include "cpu/checks.h"
#include "cpu/parallel.h"
#include "cpu/simd.h"

namespace dglpool::cpu {
namespace {

template <class T> void scale(T* out, T factor, const T* values, Index count) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) out[i] = factor * values[i];
}

// Several times quicker than the C library's tanh. Near zero, where this would cancel, it is the series.
inline float gate_of(float score) {
  const float decay = exp_nonpositive(-2 * std::abs(score)), square = score * score;
  const float series = 1 + square * (-1.f / 3 + square * (2.f / 15 + square * (-17.f / 315 + square * (62.f / 2835))));
  return square < 0.0625f ? score * series : std::copysign((1 - decay) / (1 + decay), score);
}
inline double gate_of(double score) { return std::tanh(score); }

}  // namespace

template <class T> void run(Context& ctx, const GateRows<T>& job) {
  const Index width = job.width;
  places_of(ctx, job.rows, job.count, job.nodes);
  parallel_for(ctx, job.count, job.count * (8 + width / 4), [&](Index first, Index last) {
    for (Index i = first; i < last; ++i)
      scale(job.out + i * width, gate_of(job.scores[job.rows[i]]), job.values + job.rows[i] * width, width);
  });
}

template <class T> void run(Context& ctx, const GateRowsBackward<T>& job) {
  const Index width = job.width;
  const std::vector<Index> places = places_of(ctx, job.rows, job.count, job.nodes);
  parallel_for(ctx, job.nodes, job.nodes * (8 + width / 4), [&](Index first, Index last) {
    for (Index node = first; node < last; ++node) {
      if (places[node] < 0) {
        std::fill_n(job.grad_values + node * width, width, T(0));
        job.grad_scores[node] = 0;
        continue;
      }
      const T gate = gate_of(job.scores[node]), *grad = job.grad + places[node] * width;
      scale(job.grad_values + node * width, gate, grad, width);
      job.grad_scores[node] = dot(grad, job.values + node * width, width) * (1 - gate * gate);
    }
  });
}

DGLPOOL_INSTANTIATE(GateRows);
DGLPOOL_INSTANTIATE(GateRowsBackward);

}  // namespace dglpool::cpu
