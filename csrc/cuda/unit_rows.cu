#include "cuda/groups.cuh"
#include "ops/unit_rows.h"

namespace dglpool::cuda {
namespace {

// A warp for each row.
template <class T> __global__ void __launch_bounds__(kBlockSize) scale_rows(UnitRows<T> job) {
  const Index row = thread_index() / kWarpSize, end = (row + 1) * job.width, first = row * job.width + Warp::rank();
  if (row >= job.rows) return;
  const T* source = job.grad ? job.grad : job.values;
  T squares = 0, dot = 0;
  for (Index i = first; i < end; i += kWarpSize) {
    squares += job.values[i] * job.values[i];
    dot += source[i] * job.values[i];
  }
  squares = Warp::sum(squares);
  const T scale = job.scale(squares), along = job.grad ? job.along(squares, Warp::sum(dot)) : T(0);
  for (Index i = first; i < end; i += kWarpSize) job.out[i] = scale * (source[i] - along * job.values[i]);
}

}  // namespace

template <class T> void run(Context& ctx, const UnitRows<T>& job) {
  launch(ctx, scale_rows<T>, ceil_div(job.rows, kWarps), job);
}

DGLPOOL_INSTANTIATE(UnitRows);

}  // namespace dglpool::cuda
