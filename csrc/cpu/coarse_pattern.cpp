#include "cpu/coarse_pattern.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "cpu/parallel.h"
#include "cpu/simd.h"

namespace dglpool::cpu {
namespace {

// Rows of bits are quadratic in a graph's size, so past this they give way to lists.
constexpr Index kMaxBitsetClusters = 4096, kMaxBitsetNodes = 32768;

void check_block(const Pattern& pattern, Index first_row, Index rows, const Coarsened& block) {
  const Index first = block.first_node, last = first + block.nodes;
  Index outside = 0;
  for (Index entry = pattern.rows.begin(first_row), end = pattern.rows.begin(first_row + rows); entry < end; ++entry) {
    outside |= (pattern.columns[entry] < first) | (pattern.columns[entry] >= last);
  }
  require(!outside, "indices must stay within their own graph, but some leave nodes ", first, " to ", last - 1, ".");
}

// Row i of `out` is the union of the rows of `sets` that row i of the pattern names.
void unite(const Pattern& pattern, Index first_row, Index rows, Index first_column, const uint64_t* sets, Index words,
           uint64_t* out) {
  for (Index row = first_row; row < first_row + rows; ++row, out += words) {
    const Index begin = pattern.rows.begin(row), end = pattern.rows.end(row);
    if (words == 1) {
      uint64_t all = 0;
      for (Index entry = begin; entry < end; ++entry) all |= sets[pattern.columns[entry] - first_column];
      *out = all;
      continue;
    }
    for (Index word = 0; word < words; word += kLanes<uint64_t>) {
      Vector<uint64_t> all{};
      for (Index entry = begin; entry < end; ++entry)
        all |= load(sets + (pattern.columns[entry] - first_column) * words + word);
      store(out + word, all);
    }
  }
}

}  // namespace

Index CoarsePattern::find(const Pattern& assignment, const Pattern& adjacency, const Coarsened& block, Index limit,
                          Index* lengths) {
  Index total = 0;
  run_vectorized(
      [&](Index, Index) {
        check_block(assignment, block.first_cluster, block.clusters, block);
        check_block(adjacency, block.first_node, block.nodes, block);
        total = block.clusters <= kMaxBitsetClusters && block.nodes <= kMaxBitsetNodes
                    ? find_with_bits(assignment, adjacency, block, lengths)
                    : find_with_lists(assignment, adjacency, block, limit, lengths);
      },
      0, 0);
  return total;
}

inline Index CoarsePattern::find_with_bits(const Pattern& assignment, const Pattern& adjacency, const Coarsened& block,
                                           Index* lengths) {
  const Index words = words_ = block.clusters <= 64 ? 1 : kLanes<uint64_t> * ceil_div(block.clusters, 256);
  std::vector<uint64_t> sets(2 * block.nodes * words);
  uint64_t *member_of = sets.data(), *adjacent_to = member_of + block.nodes * words;
  for (Index cluster = 0; cluster < block.clusters; ++cluster) {
    const Index row = block.first_cluster + cluster;
    for (Index entry = assignment.rows.begin(row), end = assignment.rows.end(row); entry < end; ++entry) {
      member_of[(assignment.columns[entry] - block.first_node) * words + cluster / 64] |= uint64_t{1} << (cluster % 64);
    }
  }
  bits_.resize(block.clusters * words);
  unite(adjacency, block.first_node, block.nodes, block.first_node, member_of, words, adjacent_to);
  unite(assignment, block.first_cluster, block.clusters, block.first_node, adjacent_to, words, bits_.data());
  Index total = 0;
  for (Index cluster = 0; cluster < block.clusters; ++cluster) {
    Index length = 0;
    for (Index word = 0; word < words; ++word) length += __builtin_popcountll(bits_[cluster * words + word]);
    total += lengths[cluster] = length;
  }
  return total;
}

inline Index CoarsePattern::find_with_lists(const Pattern& assignment, const Pattern& adjacency, const Coarsened& block,
                                            Index limit, Index* lengths) {
  const auto for_each_column = [&](const Pattern& pattern, Index row, const auto& visit) {
    for (Index entry = pattern.rows.begin(row); entry < pattern.rows.end(row); ++entry)
      visit(pattern.columns[entry] - block.first_node);
  };
  std::vector<Index> starts(block.nodes + 2);
  for (Index cluster = 0; cluster < block.clusters; ++cluster)
    for_each_column(assignment, block.first_cluster + cluster, [&](Index node) { ++starts[node + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Index> member_of(starts.back());
  for (Index cluster = 0; cluster < block.clusters; ++cluster)
    for_each_column(assignment, block.first_cluster + cluster,
                    [&](Index node) { member_of[starts[node + 1]++] = cluster; });

  // All the clusters that share a node with a loop are joined, which shows most excess at once.
  for (Index node = 0; node < block.nodes; ++node) {
    const Index shared = starts[node + 1] - starts[node];
    bool excess = false;
    if (shared * shared > limit)
      for_each_column(adjacency, block.first_node + node, [&](Index other) { excess |= other == node; });
    if (excess) return limit + 1;
  }

  std::vector<Index> node_seen(block.nodes, -1), cluster_seen(block.clusters, -1);
  list_offsets_.assign(1, 0);
  for (Index cluster = 0; cluster < block.clusters && Index(lists_.size()) <= limit; ++cluster) {
    for_each_column(assignment, block.first_cluster + cluster, [&](Index member) {
      for_each_column(adjacency, block.first_node + member, [&](Index node) {
        if (std::exchange(node_seen[node], cluster) == cluster) return;
        for (Index i = starts[node]; i < starts[node + 1]; ++i) {
          if (std::exchange(cluster_seen[member_of[i]], cluster) != cluster) lists_.push_back(member_of[i]);
        }
      });
    });
    lengths[cluster] = lists_.size() - list_offsets_.back();
    list_offsets_.push_back(lists_.size());
  }
  return lists_.size();
}

void CoarsePattern::write(const Coarsened& block, Index first, Index last, Index* columns) const {
  const Index base = block.first_cluster;
  run_vectorized(
      [&](Index begin, Index end) {
        Index* out = columns;
        for (Index cluster = begin; cluster < end; ++cluster) {
          if (words_ == 0) {
            Index* row = out;
            for (Index i = list_offsets_[cluster]; i < list_offsets_[cluster + 1]; ++i) *out++ = base + lists_[i];
            std::sort(row, out);
          }
          for (Index word = 0, words = words_; word < words; ++word) {
            for (uint64_t bits = bits_[cluster * words + word]; bits; bits &= bits - 1)
              *out++ = base + 64 * word + __builtin_ctzll(bits);
          }
        }
      },
      first, last);
}

}  // namespace dglpool::cpu
