// Which entries S A S^T has, for one graph.
#pragma once

#include <vector>

#include "ops/coarsen.h"

namespace dglpool::cpu {

class CoarsePattern {
 public:
  // Writes each pooled row's length, stopping early once they add up to more than `limit`, and returns their sum.
  Index find(const Pattern& assignment, const Pattern& adjacency, const Coarsened& block, Index limit, Index* lengths);
  // Writes the columns of the block's rows [first, last), counted from its first, one row after another.
  void write(const Coarsened& block, Index first, Index last, Index* columns) const;

 private:
  Index find_with_bits(const Pattern& assignment, const Pattern& adjacency, const Coarsened& block, Index* lengths);
  Index find_with_lists(const Pattern& assignment, const Pattern& adjacency, const Coarsened& block, Index limit,
                        Index* lengths);

  Index words_ = 0;  // In each row of bits_; 0 when the lists are used.
  std::vector<uint64_t> bits_;
  std::vector<Index> list_offsets_, lists_;
};

}  // namespace dglpool::cpu
