#include "cuda/checks.cuh"
#include "cuda/log_sum.cuh"
#include "cuda/reduce.cuh"
#include "cuda/sorting.cuh"
#include "ops/local_attention.h"

namespace dglpool::cuda {
namespace {

struct Neighborhood {
  LogSum<double> exps;
  double diagonal, degree;

  __device__ void operator+=(const Neighborhood& other) {
    exps += other.exps;
    diagonal += other.diagonal;
    degree += other.degree;
  }
};

template <class T, class Store> struct Neighborhoods : Summing<Neighborhood> {
  Matrix<T> adjacency;
  const T* scores;
  Store store;

  __device__ Neighborhood start() const { return {LogSum<double>::empty(), 0, 0}; }
  __device__ void add(Neighborhood& sum, Index node, Index entry, Index) const {
    const double weight = adjacency.weights[entry];
    const Index neighbor = adjacency.columns[entry];
    if (weight != 0) sum += Neighborhood{{scores[neighbor], weight}, neighbor == node ? weight : 0, weight};
  }
  __device__ void finish(const Neighborhood& sum, Index node, Index) const { store(node, sum); }
};

template <class T, class Store>
void sum_neighborhoods(Context& ctx, const Matrix<T>& adjacency, const T* scores, const Store& store) {
  check(ctx, adjacency);
  check_weights(ctx, adjacency);
  reduce(ctx, adjacency.rows, 1, Neighborhoods<T, Store>{{}, adjacency, scores, store});
}

}  // namespace

template <class T> void run(Context& ctx, const LocalAttention<T>& job) {
  sum_neighborhoods(ctx, job.adjacency, job.scores, [=] __device__(Index node, const Neighborhood& sum) {
    job.write(node, sum.diagonal, sum.degree, sum.exps.largest, sum.exps.total);
  });
}

// grad_j = g_j - sum_i g_i A_ij exp(s_j) / total_i, where g is the gradient of the logarithm.
template <class T> void run(Context& ctx, const LocalAttentionBackward<T>& job) {
  auto* totals = ctx.scratch<LogSum<double>>(job.adjacency.rows.count);
  sum_neighborhoods(ctx, job.adjacency, job.scores, [=] __device__(Index node, const Neighborhood& sum) {
    totals[node] = sum.exps;
    job.log_totals[node] = job.grad_log[node] == 0 ? T(0) : T(sum.exps.largest + log(sum.exps.total));
  });
  const Transposed columns = job.symmetric ? Transposed{job.adjacency, nullptr} : transpose(ctx, job.adjacency);
  sum_terms<double>(
      ctx, columns.rows, 1,
      [=] __device__(Index node, Index i, Index) {
        const Index row = columns.columns[i];
        const double pull = double(job.grad_log[row]) * job.adjacency.weights[columns.entries ? columns.entries[i] : i];
        return pull == 0 ? 0.0 : pull * exp(job.scores[node] - totals[row].largest) / totals[row].total;
      },
      [=] __device__(Index node, Index, double pulls) { job.grad_scores[node] = T(job.grad_log[node] - pulls); });
}

DGLPOOL_INSTANTIATE(LocalAttention);
DGLPOOL_INSTANTIATE(LocalAttentionBackward);

}  // namespace dglpool::cuda
