#include "ops/list_subtrees.h"

#include <atomic>
#include <numeric>

#include "cpu/checks.h"
#include "cpu/parallel.h"

namespace dglpool::cpu {

void run(Context& ctx, const ListSubtrees& job) {
  const Index nodes = job.graph.rows.count;
  check_simple_graph(ctx, job.graph);
  std::atomic<Index> seen{0};
  job.offsets[0] = 0;
  parallel_for(ctx, nodes, 20 * job.graph.rows.total, [&](Index first, Index last) {
    for (Index root = first; root < last; ++root)
      job.offsets[root + 1] = job.count(root, [&](Index more) { return seen += more; });
  });
  std::partial_sum(job.offsets, job.offsets + nodes + 1, job.offsets);
  Index* out = job.allocate(ctx, job.offsets[nodes]);
  parallel_for(ctx, nodes, 10 * job.offsets[nodes], [&](Index first, Index last) {
    for (Index root = first; root < last; ++root) job.write(root, out);
  });
}

}  // namespace dglpool::cpu
