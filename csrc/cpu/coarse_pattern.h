// Which entries S A S^T has, for one graph.
#pragma once

#include <vector>

#include "common/sparse.h"

namespace dglpool::cpu {

// One graph's nodes before and after pooling.
struct Block {
  Index first_node, nodes, first_cluster, clusters;
};

class CoarsePattern {
 public:
  // Writes each pooled row's length, stopping early once they add up to more than `limit`, and returns their sum.
  Index find(const Pattern& assignment, const Pattern& adjacency, const Block& block, Index limit, Index* lengths);
  // Writes the columns of the block's rows [first, last), counted from its first, one row after another.
  void write(const Block& block, Index first, Index last, Index* columns) const;

 private:
  Index find_with_bits(const Pattern& assignment, const Pattern& adjacency, const Block& block, Index* lengths);
  Index find_with_lists(const Pattern& assignment, const Pattern& adjacency, const Block& block, Index limit,
                        Index* lengths);

  Index words_ = 0;  // In each row of bits_; 0 when the lists are used.
  std::vector<uint64_t> bits_;
  std::vector<Index> list_offsets_, lists_;
};

}  // namespace dglpool::cpu
