#include "ops/local_attention.h"

#include <vector>

#include "cpu/checks.h"
#include "cpu/parallel.h"

namespace dglpool::cpu {
namespace {

template <class T> double sparse_dot(const Matrix<T>& matrix, Index row, const double* values) {
  double sums[4] = {};
  Index entry = matrix.rows.begin(row);
  for (const Index end = matrix.rows.end(row); entry + 4 <= end; entry += 4) {
    for (int i = 0; i < 4; ++i) sums[i] += matrix.weights[entry + i] * values[matrix.columns[entry + i]];
  }
  for (; entry < matrix.rows.end(row); ++entry) sums[0] += matrix.weights[entry] * values[matrix.columns[entry]];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// sum_j A_ij exp(s_j - shift) for each row. float64 holds exp(s) unshifted for any usual score, which
// takes one exp a node instead of one an edge. Other rows are shifted by their own largest score.
template <class T> class NeighborhoodSums {
 public:
  struct Sum {
    double shift, total;
    bool shifted;
  };

  NeighborhoodSums(const Context& ctx, const Matrix<T>& adjacency, const T* scores)
      : adjacency_(adjacency), scores_(scores), exps_(adjacency.rows.count) {
    check(ctx, adjacency);
    check_weights(ctx, adjacency);
    parallel_for(ctx, adjacency.rows.count, 8 * adjacency.rows.count, [&](Index first, Index last) {
      for (Index node = first; node < last; ++node) exps_[node] = std::exp(double(scores[node]));
    });
  }

  double exp_of(Index node) const { return exps_[node]; }

  Sum of(Index row) const {
    const double total = sparse_dot(adjacency_, row, exps_.data());
    if (total > 1e-150 && total < 1e150) return {0, total, false};
    Sum sum{-infinity<double>(), 0, true};
    for_each_neighbor(row, [&](Index node, double) { sum.shift = greater<double>(sum.shift, scores_[node]); });
    for_each_neighbor(row,
                      [&](Index node, double weight) { sum.total += weight * std::exp(scores_[node] - sum.shift); });
    return sum;
  }

  template <class Visit> void for_each_neighbor(Index row, const Visit& visit) const {
    for (Index entry = adjacency_.rows.begin(row); entry < adjacency_.rows.end(row); ++entry) {
      if (adjacency_.weights[entry] != 0) visit(adjacency_.columns[entry], adjacency_.weights[entry]);
    }
  }

 private:
  Matrix<T> adjacency_;
  const T* scores_;
  std::vector<double> exps_;
};

template <class T> Index nanoseconds_for(const Matrix<T>& matrix) { return matrix.rows.total + 20 * matrix.rows.count; }

}  // namespace

template <class T> void run(Context& ctx, const LocalAttention<T>& job) {
  const Matrix<T> matrix = job.adjacency;
  const NeighborhoodSums<T> sums(ctx, matrix, job.scores);
  parallel_for(ctx, matrix.rows.count, nanoseconds_for(matrix), [&](Index first, Index last) {
    for (Index node = first; node < last; ++node) {
      const Index begin = matrix.rows.begin(node), end = matrix.rows.end(node);
      double diagonal = 0, degree = 0;
#pragma omp simd reduction(+ : diagonal, degree)
      for (Index entry = begin; entry < end; ++entry) {
        const double weight = matrix.weights[entry];
        degree += weight;
        diagonal += matrix.columns[entry] == node ? weight : 0.0;
      }
      const auto sum = sums.of(node);
      job.write(node, diagonal, degree, sum.shift, sum.total);
    }
  });
}

// grad_j = g_j - sum_i g_i A_ij exp(s_j) / total_i, where g is the gradient of the logarithm.
template <class T> void run(Context& ctx, const LocalAttentionBackward<T>& job) {
  const Matrix<T> matrix = job.adjacency;
  const Index nodes = matrix.rows.count;
  const NeighborhoodSums<T> sums(ctx, matrix, job.scores);
  std::vector<double> shares(nodes), pulls(nodes);
  std::vector<char> shifted(nodes);
  parallel_for(ctx, nodes, nanoseconds_for(matrix), [&](Index first, Index last) {
    for (Index row = first; row < last; ++row) {
      job.log_totals[row] = 0;
      if (job.grad_log[row] == 0) continue;
      const auto sum = sums.of(row);
      job.log_totals[row] = T(sum.shift + std::log(sum.total));
      shifted[row] = sum.shifted;
      shares[row] = sum.shifted ? 0 : job.grad_log[row] / sum.total;
    }
  });
  if (job.symmetric) {
    parallel_for(ctx, nodes, matrix.rows.total, [&](Index first, Index last) {
      for (Index node = first; node < last; ++node) pulls[node] = sparse_dot(matrix, node, shares.data());
    });
  } else {
    for (Index row = 0; row < nodes; ++row)
      sums.for_each_neighbor(row, [&](Index node, double weight) { pulls[node] += weight * shares[row]; });
  }
  for (Index node = 0; node < nodes; ++node) pulls[node] = pulls[node] == 0 ? 0 : pulls[node] * sums.exp_of(node);
  for (Index row = 0; row < nodes; ++row) {
    if (!shifted[row]) continue;
    const auto sum = sums.of(row);
    sums.for_each_neighbor(row, [&](Index node, double weight) {
      pulls[node] += job.grad_log[row] * weight * std::exp(job.scores[node] - sum.shift) / sum.total;
    });
  }
  for (Index node = 0; node < nodes; ++node) job.grad_scores[node] = T(job.grad_log[node] - pulls[node]);
}

DGLPOOL_INSTANTIATE(LocalAttention);
DGLPOOL_INSTANTIATE(LocalAttentionBackward);

}  // namespace dglpool::cpu
