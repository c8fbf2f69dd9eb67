#include "cuda/checks.cuh"
#include "cuda/sorting.cuh"
#include "ops/list_subtrees.h"

namespace dglpool::cuda {

void run(Context& ctx, const ListSubtrees& job) {
  const Index nodes = job.graph.rows.count;
  check_simple_graph(ctx, job.graph);
  Counter* seen = zeros<Counter>(ctx, 1);
  each(ctx, nodes, [=] __device__(Index root) {
    job.offsets[root] = job.count(root, [=](Index more) { return Index(atomicAdd(seen, Counter(more))) + more; });
  });
  lengths_to_offsets(ctx, job.offsets, nodes);
  Index* out = job.allocate(ctx, read(ctx, job.offsets + nodes)[0]);
  each(ctx, nodes, [=] __device__(Index root) { job.write(root, out); });
}

}  // namespace dglpool::cuda
