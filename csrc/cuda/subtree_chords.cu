#include "cuda/checks.cuh"
#include "ops/subtree_chords.h"

namespace dglpool::cuda {

void run(Context& ctx, const SubtreeChords& job) {
  check_simple_graph(ctx, job.graph);
  check_ids(ctx, job.subtrees, job.count * job.slots, -1, job.graph.rows.count);
  each(ctx, job.count, [=] __device__(Index subtree) { job.write(subtree); });
}

}  // namespace dglpool::cuda
