// Which entries S A S^T has, for a whole batch.
#pragma once

#include "cuda/sorting.cuh"

namespace dglpool::cuda {

struct CoarsePattern {
  Pattern assignment, adjacency;
  Segments pooled_graphs;
  // A row of bits for each cluster, counted from its graph's first. Empty in a graph with too many clusters.
  Counter* bits = nullptr;
  Index words = 0;
  // For those graphs: the clusters of each node, and a warp's marks on all nodes and clusters.
  Transposed members = {};
  Counter* marks = nullptr;
  Index marking_blocks = 0;
};

// Writes each pooled row's length. It may stop early once they add up to more than kMaxPooledEdges.
void count_entries(Context& ctx, CoarsePattern& pattern, Index* lengths);
void write_entries(Context& ctx, const CoarsePattern& pattern, Index* indptr, Index* columns);

}  // namespace dglpool::cuda
