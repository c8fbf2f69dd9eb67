// Sampling subtrees of up to three nodes, which can be counted and ranked exactly.
//
// Rank 0 is the root alone. Then each neighbour u owns a run of ranks: (root, u), followed by
// (root, u, w) for each neighbour w of u but the root. `run_ends` has each run's end within its row.
#pragma once

#include "common/paths.h"
#include "common/random.h"

namespace dglpool {

constexpr int kShortSubtreeSize = 3;

HOST_DEVICE Index run_length(const Pattern& graph, Index root, Index neighbor, int max_size) {
  if (max_size < 3) return max_size - 1;
  return 1 + graph.rows.length(neighbor) - has_entry(graph, neighbor, root);
}

HOST_DEVICE Index count_short_subtrees(const Pattern& graph, const Index* run_ends, Index root) {
  return 1 + (graph.rows.length(root) ? run_ends[graph.rows.end(root) - 1] : 0);
}

// Writes min(candidates, num_samples) distinct ranks in random order, `stride` apart, and returns how many.
HOST_DEVICE Index draw_ranks(Random& random, Index candidates, Index num_samples, Index* ranks, Index stride) {
  const Index count = lesser(candidates, num_samples);
  for (Index drawn = 0; drawn < count; ++drawn) {
    Index rank = candidates - count + drawn;
    if (candidates > num_samples) {  // Floyd's algorithm.
      const Index pick = random.below(rank + 1);
      bool taken = false;
      for (Index i = 0; i < drawn; ++i) taken |= ranks[i * stride] == pick;
      rank = taken ? rank : pick;
    }
    const Index place = random.below(drawn + 1);
    ranks[drawn * stride] = rank;
    ranks[drawn * stride] = ranks[place * stride];
    ranks[place * stride] = rank;
  }
  return count;
}

HOST_DEVICE void unrank_short_subtree(const Pattern& graph, const Index* run_ends, Index root, Index rank, int max_size,
                                      Index* path) {
  Index second = -1, third = -1;
  if (rank > 0) {
    const Index* ends = run_ends + graph.rows.begin(root);
    const Index run = count_up_to(ends, graph.rows.length(root), rank - 1);
    const Index run_begin = run ? ends[run - 1] : 0;
    const Index step = rank - 2 - run_begin;
    second = graph.columns[graph.rows.begin(root) + run];
    if (step >= 0) {
      const Index* next = graph.columns + graph.rows.begin(second);
      const bool leads_back = ends[run] - run_begin == graph.rows.length(second);
      third = next[step + (leads_back & (next[step] >= root))];
    }
  }
  path[0] = root;
  if (max_size > 1) path[1] = second;
  if (max_size > 2) path[2] = third;
}

}  // namespace dglpool
