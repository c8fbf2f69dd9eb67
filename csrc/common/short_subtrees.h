// Sampling subtrees of up to three nodes. A root with few lists them all and shuffles. A busy one draws ranks among
// its walks, and discards repeats and steps back to the root: counting paths instead costs a search for every edge.
//
// Rank 0 is the root alone. Then each neighbour u owns a run of ranks: (root, u), followed by (root, u, w) for each
// neighbour w of u. `run_ends` has the end of each of the root's runs.
#pragma once

#include "common/paths.h"
#include "common/random.h"

namespace dglpool {

constexpr int kShortSubtreeSize = 3;
// At least half of the walks are paths, so past this a draw is kept with a probability of a quarter or more.
constexpr Index kListedWalksPerSample = 4;

// A subtree without its root.
struct alignas(8) Tail {
  int32_t second, third;

  HOST_DEVICE void write(Index root, int max_size, Index* path) const {
    path[0] = root;
    if (max_size > 1) path[1] = second;
    if (max_size > 2) path[2] = third;
  }
};

// Room for num_samples + 1 tails. The last takes what is discarded, which spares a branch.
struct Tails {
  Tail* first;
  Index stride;

  HOST_DEVICE Tail& operator[](Index i) const { return first[i * stride]; }
};

HOST_DEVICE Index run_length(const Pattern& graph, Index neighbor, int max_size) {
  return max_size < 3 ? max_size - 1 : 1 + graph.rows.length(neighbor);
}

HOST_DEVICE Index shuffle_all(const Pattern& graph, Random& random, Index root, int max_size, Index num_samples,
                              Tails tails) {
  Index seen = 1;
  tails[0] = {-1, -1};
  for (Index edge = graph.rows.begin(root), end = max_size > 1 ? graph.rows.end(root) : edge; edge < end; ++edge) {
    const Index second = graph.columns[edge];
    const auto offer = [&](Index third) {
      const Index place = lesser(random.below(seen + 1), num_samples);
      tails[lesser(seen++, num_samples)] = tails[place];
      tails[place] = {int32_t(second), int32_t(third)};
    };
    // The step back to the root, where there is one, stands for (root, second).
    bool leads_back = false;
    for (Index next = graph.rows.begin(second), last = max_size > 2 ? graph.rows.end(second) : next; next < last;
         ++next) {
      leads_back |= graph.columns[next] == root;
      offer(graph.columns[next] == root ? -1 : graph.columns[next]);
    }
    if (!leads_back) offer(-1);
  }
  return lesser(seen, num_samples);
}

HOST_DEVICE Tail unrank_tail(const Pattern& graph, const Index* run_ends, Index root, Index rank) {
  if (rank == 0) return {-1, -1};
  const Index run = count_up_to(run_ends, graph.rows.length(root), rank - 1);
  const Index second = graph.columns[graph.rows.begin(root) + run], from_end = run_ends[run] - rank;
  const Index next = graph.rows.end(second) - 1 - from_end;
  return {int32_t(second), int32_t(next < graph.rows.begin(second) ? -1 : graph.columns[next])};
}

// Writes min(candidates, num_samples) distinct tails in random order, and returns how many.
HOST_DEVICE Index draw_tails(const Pattern& graph, const Index* run_ends, Random random, Index root, int max_size,
                             Index num_samples, Tails tails) {
  const Index walks = 1 + (graph.rows.length(root) ? run_ends[graph.rows.length(root) - 1] : 0);
  Index drawn = 0, tries = walks > kListedWalksPerSample * num_samples ? kTriesPerSample * num_samples : 0;
  uint64_t rank_bits = 0;  // A clear bit proves a rank new without a search.
  for (; tries > 0 && drawn < num_samples; --tries) {
    const Index rank = random.below(walks);
    Tail tail = unrank_tail(graph, run_ends, root, rank);
    if (max_size < 3) tail.third = -1;
    bool is_new = tail.third != root;
    for (Index i = 0; (rank_bits >> (rank & 63) & 1) && i < drawn; ++i)
      is_new &= (tails[i].second != tail.second) | (tails[i].third != tail.third);
    rank_bits |= uint64_t{1} << (rank & 63);
    tails[drawn] = tail;
    drawn += is_new;
  }
  return drawn == num_samples ? drawn : shuffle_all(graph, random, root, max_size, num_samples, tails);
}

}  // namespace dglpool
