// Each root's draws come from one stream of random numbers, as on the CPU, so one thread makes them.
#include "cuda/checks.cuh"
#include "cuda/groups.cuh"
#include "ops/sample_subtrees.h"

namespace dglpool::cuda {
namespace {

// The running total along each row of count(root, neighbour).
template <class Value, class Count>
__global__ void __launch_bounds__(kBlockSize) count_along_rows(Pattern graph, Value* totals, Count count) {
  for_each_segment(
      blockIdx.x, graph.rows.count, [&](Index root) { return graph.rows.length(root) <= kWarpScanLimit; },
      [&](auto group, Index root) {
        scan_range<Value>(
            group, graph.rows.begin(root), graph.rows.end(root),
            [&](Index edge) { return count(root, graph.columns[edge]); },
            [&](Index edge, Value own, Value before) { totals[edge] = before + own; });
      });
}

template <class Value, class Count>
void count_candidates(Context& ctx, const Pattern& graph, Value* totals, const Count& count) {
  launch(ctx, count_along_rows<Value, Count>, blocks_for_segments(graph.rows.count), graph, totals, count);
}

void sample_short(Context& ctx, const SampleSubtrees& job) {
  const Index nodes = job.graph.rows.count, samples = job.num_samples;
  Index* run_ends = ctx.scratch<Index>(job.graph.rows.total);
  Index* ranks = ctx.scratch<Index>(samples * nodes);  // Sample by sample, so that neighbouring roots write together.
  count_candidates(ctx, job.graph, run_ends, [=] __device__(Index root, Index neighbor) {
    return run_length(job.graph, root, neighbor, job.max_size);
  });
  each(ctx, nodes, [=] __device__(Index root) {
    Random random = job.random_for(root);
    draw_ranks(random, count_short_subtrees(job.graph, run_ends, root), samples, ranks + root, nodes);
  });
  each(ctx, nodes * samples, [=] __device__(Index i) {
    const Index root = i / samples, drawn = i % samples % count_short_subtrees(job.graph, run_ends, root);
    unrank_short_subtree(job.graph, run_ends, root, ranks[drawn * nodes + root], job.max_size,
                         job.out + i * job.max_size);
  });
}

void sample_long(Context& ctx, const SampleSubtrees& job) {
  const WalkCounts walks{job.graph, ctx.scratch<Wide>((job.max_size - 1) * job.graph.rows.total)};
  for (int steps = 1; steps < job.max_size; ++steps) {
    count_candidates(ctx, job.graph, walks.level(steps),
                     [=] __device__(Index, Index neighbor) { return walks.from(neighbor, steps - 1); });
  }
  each(ctx, job.graph.rows.count, [=] __device__(Index root) {
    sample_long_subtrees(walks, job.random_for(root), root, job.max_size, job.num_samples, job.samples_of(root));
  });
}

}  // namespace

void run(Context& ctx, const SampleSubtrees& job) {
  check_simple_graph(ctx, job.graph);
  if (job.graphs.offsets) check(ctx, job.graphs);
  job.max_size <= kShortSubtreeSize ? sample_short(ctx, job) : sample_long(ctx, job);
}

}  // namespace dglpool::cuda
