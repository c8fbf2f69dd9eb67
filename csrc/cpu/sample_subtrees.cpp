#include "ops/sample_subtrees.h"

#include <vector>

#include "cpu/checks.h"
#include "cpu/parallel.h"

namespace dglpool::cpu {
namespace {

template <int kSize> void sample_short(Context& ctx, const SampleSubtrees& shared_job) {
  Index* run_ends = ctx.scratch<Index>(shared_job.graph.rows.total);
  const Index nanoseconds = 8 * (shared_job.graph.rows.count * shared_job.num_samples + shared_job.graph.rows.total);
  parallel_for(ctx, shared_job.graph.rows.count, nanoseconds, [&](Index first, Index last) {
    const SampleSubtrees job = shared_job;  // A local copy stays in registers across the stores below.
    const Pattern& graph = job.graph;
    std::vector<Index> ranks(job.num_samples);
    for (Index root = first; root < last; ++root) {
      Index total = 0;
      for (Index edge = graph.rows.begin(root); edge < graph.rows.end(root); ++edge) {
        run_ends[edge] = total += run_length(graph, root, graph.columns[edge], kSize);
      }
      Random random = job.random_for(root);
      const Index drawn = draw_ranks(random, 1 + total, job.num_samples, ranks.data(), 1);
      Index* out = job.samples_of(root);
      for (Index i = 0; i < drawn; ++i) unrank_short_subtree(graph, run_ends, root, ranks[i], kSize, out + i * kSize);
      for (Index i = drawn; i < job.num_samples; ++i)
        memcpy(out + i * kSize, out + (i - drawn) * kSize, sizeof(Index) * kSize);
    }
  });
}

void sample_long(Context& ctx, const SampleSubtrees& job) {
  const Pattern& graph = job.graph;
  const WalkCounts walks{graph, ctx.scratch<Wide>((job.max_size - 1) * graph.rows.total)};
  for (int steps = 1; steps < job.max_size; ++steps) {
    parallel_for(ctx, graph.rows.count, 3 * graph.rows.total, [&](Index first, Index last) {
      for (Index node = first; node < last; ++node) {
        Wide total = 0;
        for (Index edge = graph.rows.begin(node); edge < graph.rows.end(node); ++edge) {
          walks.level(steps)[edge] = total += walks.from(graph.columns[edge], steps - 1);
        }
      }
    });
  }
  parallel_for(ctx, graph.rows.count, 50 * graph.rows.count * job.num_samples, [&](Index first, Index last) {
    for (Index root = first; root < last; ++root) {
      sample_long_subtrees(walks, job.random_for(root), root, job.max_size, job.num_samples, job.samples_of(root));
    }
  });
}

}  // namespace

void run(Context& ctx, const SampleSubtrees& job) {
  check_simple_graph(ctx, job.graph);
  if (job.graphs.offsets) check(ctx, job.graphs);
  switch (job.max_size) {
    case 1: return sample_short<1>(ctx, job);
    case 2: return sample_short<2>(ctx, job);
    case 3: return sample_short<3>(ctx, job);
    default: return sample_long(ctx, job);
  }
}

}  // namespace dglpool::cpu
