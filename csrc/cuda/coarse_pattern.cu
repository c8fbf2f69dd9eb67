#include "common/limits.h"
#include "cuda/coarse_pattern.cuh"
#include "cuda/reduce.cuh"
#include "cuda/sparse_walk.cuh"

namespace dglpool::cuda {
namespace {

// Rows of bits are quadratic in a graph's size, so past a word for each lane they give way to marking.
constexpr Index kMaxBitsetClusters = 64 * kWarpSize;

__device__ Counter bit(Index position) { return Counter(1) << (position % 64); }
HOST_DEVICE Index words_for(Index bits) { return ceil_div(bits, 64); }

// The first cluster of this one's graph, or -1 if that graph is too large for rows of bits.
__device__ Index bitset_base(const Segments& pooled_graphs, Index cluster) {
  const Index graph = pooled_graphs.containing(cluster);
  return pooled_graphs.length(graph) <= kMaxBitsetClusters ? pooled_graphs.begin(graph) : -1;
}

struct Union {
  using State = Counter;
  static constexpr bool kEachItem = false;
  const Index* columns;
  const Counter* sets;
  Counter* out;
  Index words;

  __device__ Counter start() const { return 0; }
  __device__ void merge(Counter& all, Counter other) const { all |= other; }
  __device__ void add(Counter& all, Index, Index entry, Index word) const {
    all |= sets[columns[entry] * words + word];
  }
  __device__ void finish(Counter all, Index row, Index word) const { out[row * words + word] = all; }
};

// Row i of the result is the union of the rows of `sets` that row i of the pattern names.
Counter* unite(Context& ctx, const Pattern& pattern, const Counter* sets, Index words) {
  Counter* out = ctx.scratch<Counter>(pattern.rows.count * words);
  reduce(ctx, pattern.rows, words, Union{pattern.columns, sets, out, words});
  return out;
}

// Counts the set bits, and writes their positions plus `base` if there is somewhere to.
__device__ Index list_bits(const Counter* bits, Index begin, Index end, Index base, Index* out) {
  return scan_range<Index>(
      Warp{}, begin, end, [&](Index word) { return __popcll(bits[word]); },
      [&](Index word, Index, Index before) {
        for (Counter left = out ? bits[word] : 0; left; left &= left - 1)
          out[before++] = base + 64 * word + __ffsll(left) - 1;
      });
}

// These two kernels count into `indptr` without `columns`, and write the columns with them.
__global__ void __launch_bounds__(kBlockSize) rows_from_bits(CoarsePattern pattern, Index* indptr, Index* columns) {
  const Index row = warp_index();
  if (row >= pattern.assignment.rows.count) return;
  const Index length = list_bits(pattern.bits + row * pattern.words, 0, pattern.words,
                                 bitset_base(pattern.pooled_graphs, row), columns ? columns + indptr[row] : nullptr);
  if (!columns && Warp::rank() == 0) indptr[row] = length;
}

__device__ Index row_by_marking(const CoarsePattern& pattern, Index row, Counter* nodes, Counter* clusters,
                                Index* out) {
  const Pattern& adjacency = pattern.adjacency;
  Index first = kMaxItems, last = 0;
  for_each_product(pattern.assignment, row, adjacency.rows, [&](Index, Index edge) {
    const Index node = edge < 0 ? -1 : adjacency.columns[edge];
    const bool is_new = node >= 0 && !(atomicOr(nodes + node / 64, bit(node)) & bit(node));
    for_each_entry(pattern.members.rows, is_new ? node : -1, [&](int, Index entry) {
      if (entry < 0) return;
      const Index cluster = pattern.members.columns[entry];
      atomicOr(clusters + cluster / 64, bit(cluster));
      first = lesser(first, cluster / 64);
      last = greater(last, cluster / 64 + 1);
    });
  });
  first = Warp::merge_all(first, 1, [](Index& a, Index b) { a = lesser(a, b); });
  last = Warp::merge_all(last, 1, [](Index& a, Index b) { a = greater(a, b); });
  __syncwarp();
  const Index length = list_bits(clusters, first, last, 0, out);
  for (Index word = first + Warp::rank(); word < last; word += kWarpSize) clusters[word] = 0;
  for_each_product(pattern.assignment, row, adjacency.rows, [&](Index, Index edge) {
    if (edge >= 0) nodes[adjacency.columns[edge] / 64] = 0;
  });
  __syncwarp();
  return length;
}

HOST_DEVICE Index marks_per_warp(const Pattern& assignment) {
  return words_for(assignment.num_columns) + words_for(assignment.rows.count);
}

__global__ void __launch_bounds__(kBlockSize) rows_by_marking(CoarsePattern pattern, Index* indptr, Index* columns) {
  Counter *tally = pattern.marks, *nodes = tally + 1 + warp_index() * marks_per_warp(pattern.assignment);
  Counter* clusters = nodes + words_for(pattern.assignment.num_columns);
  for (Index row = warp_index(); row < pattern.assignment.rows.count; row += warp_count()) {
    if (bitset_base(pattern.pooled_graphs, row) >= 0) continue;
    const Index length = row_by_marking(pattern, row, nodes, clusters, columns ? columns + indptr[row] : nullptr);
    if (columns) continue;
    const Counter counted = Warp::rank() == 0 ? atomicAdd(tally, Counter(indptr[row] = length)) : 0;
    if (Index(shuffle(counted, 0)) > kMaxPooledEdges) return;
  }
}

}  // namespace

void count_entries(Context& ctx, CoarsePattern& pattern, Index* lengths) {
  const Pattern assignment = pattern.assignment;
  const Segments pooled_graphs = pattern.pooled_graphs;
  const Index clusters = assignment.rows.count, words = pattern.words = words_for(lesser(clusters, kMaxBitsetClusters));
  Counter* member_of = zeros<Counter>(ctx, assignment.num_columns * words);
  each(ctx, assignment.rows.total, [=] __device__(Index entry) {
    const Index cluster = assignment.rows.containing(entry), base = bitset_base(pooled_graphs, cluster);
    if (base >= 0) atomicOr(member_of + assignment.columns[entry] * words + (cluster - base) / 64, bit(cluster - base));
  });
  pattern.bits = unite(ctx, assignment, unite(ctx, pattern.adjacency, member_of, words), words);
  if (clusters > kMaxBitsetClusters) {
    pattern.members = transpose(ctx, assignment);
    pattern.marking_blocks = blocks_with_workspace(clusters, marks_per_warp(assignment) * sizeof(Counter));
    pattern.marks = zeros<Counter>(ctx, 1 + pattern.marking_blocks * kWarps * marks_per_warp(assignment));
  }
  write_entries(ctx, pattern, lengths, nullptr);
}

void write_entries(Context& ctx, const CoarsePattern& pattern, Index* indptr, Index* columns) {
  launch(ctx, rows_from_bits, ceil_div(pattern.assignment.rows.count, kWarps), pattern, indptr, columns);
  launch(ctx, rows_by_marking, pattern.marking_blocks, pattern, indptr, columns);
}

}  // namespace dglpool::cuda
