// Each root's draws come from one stream of random numbers, as on the CPU, so one thread makes them.
#include "cuda/checks.cuh"
#include "cuda/groups.cuh"
#include "ops/sample_subtrees.h"

namespace dglpool::cuda {
namespace {

// The running total along each row of count(neighbour).
template <class Value, class Count>
__global__ void __launch_bounds__(kBlockSize) count_along_rows(Pattern graph, Value* totals, Count count) {
  for_each_segment(
      blockIdx.x, graph.rows.count, [&](Index root) { return graph.rows.length(root) <= kWarpScanLimit; },
      [&](auto group, Index root) {
        scan_range<Value>(
            group, graph.rows.begin(root), graph.rows.end(root), [&](Index edge) { return count(graph.columns[edge]); },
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
  Index* drawn = ctx.scratch<Index>(nodes);
  Tail* tails =
      ctx.scratch<Tail>((samples + 1) * nodes);  // Sample by sample, so that neighbouring roots write together.
  count_candidates(ctx, job.graph, run_ends,
                   [=] __device__(Index neighbor) { return run_length(job.graph, neighbor, job.max_size); });
  each(ctx, nodes, [=] __device__(Index root) {
    drawn[root] = draw_tails(job.graph, run_ends + job.graph.rows.begin(root), job.random_for(root), root, job.max_size,
                             samples, {tails + root, nodes});
  });
  each(ctx, nodes * samples, [=] __device__(Index i) {
    const Index root = i / samples;
    tails[i % samples % drawn[root] * nodes + root].write(root, job.max_size, job.out + i * job.max_size);
  });
}

void sample_long(Context& ctx, const SampleSubtrees& job) {
  const WalkCounts walks{job.graph, ctx.scratch<Wide>((job.max_size - 1) * job.graph.rows.total)};
  for (int steps = 1; steps < job.max_size; ++steps) {
    count_candidates(ctx, job.graph, walks.level(steps),
                     [=] __device__(Index neighbor) { return walks.from(neighbor, steps - 1); });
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
