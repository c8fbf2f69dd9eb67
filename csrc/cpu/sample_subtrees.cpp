#include "ops/sample_subtrees.h"

#include <vector>

#include "cpu/checks.h"
#include "cpu/parallel.h"

namespace dglpool::cpu {
namespace {

// Each row is checked in the pass that counts its walks, since on dense graphs that pass is most of the work.
template <int kSize> void sample_short(Context& ctx, const SampleSubtrees& shared_job) {
  check(ctx, shared_job.graph.rows);
  const Index nanoseconds = 8 * shared_job.graph.rows.count * shared_job.num_samples + shared_job.graph.rows.total;
  parallel_for(ctx, shared_job.graph.rows.count, nanoseconds, [&](Index first, Index last) {
    const SampleSubtrees job = shared_job;  // A local copy stays in registers across the stores below.
    const Pattern& graph = job.graph;
    std::vector<Tail> tails(job.num_samples + 1);
    std::vector<Index> run_ends;
    for (Index root = first; root < last; ++root) {
      const Index *neighbors = graph.columns + graph.rows.begin(root), degree = graph.rows.length(root);
      if (Index(run_ends.size()) < degree) run_ends.resize(2 * degree);
      for (Index i = 0, previous = -1, total = 0, *ends = run_ends.data(); i < degree; previous = neighbors[i++]) {
        if (neighbors[i] <= previous || neighbors[i] >= graph.num_columns || neighbors[i] == root)
          check_simple_graph(ctx, shared_job.graph);
        ends[i] = total += run_length(graph, neighbors[i], kSize);
      }
      const Index drawn =
          draw_tails(graph, run_ends.data(), job.random_for(root), root, kSize, job.num_samples, {tails.data(), 1});
      Index* out = job.samples_of(root);
      for (Index i = 0, turn = 0; i < job.num_samples; ++i, turn = turn + 1 < drawn ? turn + 1 : 0)
        tails[turn].write(root, kSize, out + i * kSize);
    }
  });
}

void sample_long(Context& ctx, const SampleSubtrees& job) {
  const Pattern& graph = job.graph;
  check_simple_graph(ctx, graph);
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
  if (job.graphs.offsets) check(ctx, job.graphs);
  switch (job.max_size) {
    case 1: return sample_short<1>(ctx, job);
    case 2: return sample_short<2>(ctx, job);
    case 3: return sample_short<3>(ctx, job);
    default: return sample_long(ctx, job);
  }
}

}  // namespace dglpool::cpu
