#include "ops/subtree_chords.h"

#include "cpu/checks.h"
#include "cpu/parallel.h"

namespace dglpool::cpu {

void run(Context& ctx, const SubtreeChords& job) {
  check_simple_graph(ctx, job.graph);
  check_ids(ctx, job.subtrees, job.count * job.slots, -1, job.graph.rows.count, "subtrees");
  parallel_for(ctx, job.count, 8 * job.count * job.pairs(), [&](Index first, Index last) {
    for (Index subtree = first; subtree < last; ++subtree) job.write(subtree);
  });
}

}  // namespace dglpool::cpu
