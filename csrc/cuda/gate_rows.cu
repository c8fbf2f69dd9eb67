#include "cuda/checks.cuh"
#include "cuda/rows.cuh"
#include "ops/gate_rows.h"

namespace dglpool::cuda {

template <class T> void run(Context& ctx, const GateRows<T>& job) {
  places_of(ctx, job.rows, job.count, job.nodes);
  each(ctx, job.count * job.width, [=] __device__(Index i) {
    const Index node = job.rows[i / job.width];
    job.out[i] = T(tanh(job.scores[node])) * job.values[node * job.width + i % job.width];
  });
}

template <class T> void run(Context& ctx, const GateRowsBackward<T>& job) {
  const Index* places = places_of(ctx, job.rows, job.count, job.nodes);
  dot_rows(ctx, RowDots<T>{job.nodes, 1, job.width, job.values, job.grad, job.grad_scores},
           [=] __device__(Index node, Index) { return Term<Index>{node * job.width, places[node] * job.width}; });
  each(ctx, job.nodes * job.width, [=] __device__(Index i) {
    const Index node = i / job.width, column = i % job.width;
    const T gate = places[node] < 0 ? T(0) : T(tanh(job.scores[node]));
    job.grad_values[i] = places[node] < 0 ? T(0) : gate * job.grad[places[node] * job.width + column];
    if (column == 0) job.grad_scores[node] *= 1 - gate * gate;
  });
}

DGLPOOL_INSTANTIATE(GateRows);
DGLPOOL_INSTANTIATE(GateRowsBackward);

}  // namespace dglpool::cuda
