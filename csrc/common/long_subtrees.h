// Sampling subtrees of four nodes or more. Paths cannot be counted cheaply but walks can, so this
// draws walks and discards those that revisit a node or repeat a sample. Where paths are rare among
// walks it starts again with a reservoir. Both ways are uniform, so their mixture is too.
#pragma once

#include "common/paths.h"
#include "common/random.h"

namespace dglpool {

// For each number of steps, the running total along each row of the walks that leave by that edge.
struct WalkCounts {
  Pattern graph;
  Wide* totals;  // (max_size - 1, edges)

  HOST_DEVICE Wide* level(int steps) const { return totals + (steps - 1) * graph.rows.total; }
  // Walks of at most `steps` steps, the one that stays put included.
  HOST_DEVICE Wide from(Index node, int steps) const {
    return 1 + (steps && graph.rows.length(node) ? level(steps)[graph.rows.end(node) - 1] : 0);
  }
};

// Writes the walk of this rank and says whether it is a path.
HOST_DEVICE bool unrank_walk(const WalkCounts& walks, Index root, Wide rank, int max_size, Index* path) {
  const Segments& rows = walks.graph.rows;
  int length = 1;
  for (path[0] = root; rank > 0; ++length) {
    const Index node = path[length - 1];
    const Wide* totals = walks.level(max_size - length) + rows.begin(node);
    const Index edge = count_up_to(totals, rows.length(node), rank - 1);
    rank -= 1 + (edge ? totals[edge - 1] : 0);
    path[length] = walks.graph.columns[rows.begin(node) + edge];
    if (visits(path, length, path[length])) return false;
  }
  for (; length < max_size; ++length) path[length] = -1;
  return true;
}

HOST_DEVICE bool draw_by_rejection(const WalkCounts& walks, Random& random, Index root, int max_size, Index num_samples,
                                   Index* out) {
  constexpr Index kListableWalksPerSample = 16;
  const Wide count = walks.from(root, max_size - 1);
  if (count <= Wide(kListableWalksPerSample * num_samples)) return false;
  Index drawn = 0;
  for (Index tries = kTriesPerSample * num_samples; tries > 0 && drawn < num_samples; --tries) {
    Index* path = out + drawn * max_size;
    bool is_new = unrank_walk(walks, root, random.below_wide(count), max_size, path);
    for (const Index* other = out; is_new && other < path; other += max_size) {
      int same = 1;
      while (same < max_size && other[same] == path[same]) ++same;
      is_new = same < max_size;
    }
    drawn += is_new;
  }
  return drawn == num_samples;
}

// Visits every path depth first, keeps a uniform choice in random order, and returns how many it kept.
HOST_DEVICE Index draw_by_reservoir(const Pattern& graph, Random& random, Index root, int max_size, Index num_samples,
                                    Index* out) {
  PathCursor cursor(graph, root, max_size);
  Index seen = 0;
  do {
    const Index place = random.below(seen + 1);
    if (seen < num_samples && place < seen)
      write_path(out + place * max_size, max_size, max_size, out + seen * max_size);
    if (place < num_samples) cursor.write(out + place * max_size);
    ++seen;
  } while (cursor.advance());
  return lesser(seen, num_samples);
}

HOST_DEVICE void sample_long_subtrees(const WalkCounts& walks, Random random, Index root, int max_size,
                                      Index num_samples, Index* out) {
  if (draw_by_rejection(walks, random, root, max_size, num_samples, out)) return;
  const Index filled = max_size * draw_by_reservoir(walks.graph, random, root, max_size, num_samples, out);
  for (Index i = filled; i < num_samples * max_size; ++i) out[i] = out[i - filled];
}

}  // namespace dglpool
