// Each graph takes sparse rows or dense products, whichever its own density makes cheaper.
#include "cuda/checks.cuh"
#include "cuda/coarse_pattern.cuh"
#include "cuda/gemm.cuh"
#include "cuda/sampled_product.cuh"
#include "ops/coarsen.h"

namespace dglpool::cuda {
namespace {

// How many multiply-adds of a dense product take the time of one indexed multiply-add. An estimate, not a measurement.
constexpr double kDenseAdvantage = 64;

// One graph as dense matrices: A^T, whose place the result takes later, then S, then S A.
struct DenseGraph : Coarsened {
  HOST_DEVICE Index side() const { return greater(nodes, clusters); }
  HOST_DEVICE Index assignment_at() const { return side() * side(); }
  HOST_DEVICE Index partial_at() const { return assignment_at() + clusters * nodes; }
  HOST_DEVICE Index cells() const { return partial_at() + clusters * nodes; }
  HOST_DEVICE Index tiles_across() const { return ceil_div(side(), kTileSide); }
  HOST_DEVICE Index tiles() const { return ceil_div(clusters, kTileSide) * tiles_across(); }
};

// Each graph's share of the memory and of the tiles. A graph that stays sparse has none.
template <class T> struct DensePlan {
  Segments cells, tiles;
  T* memory;

  __device__ T* memory_of(Index graph) const { return cells.length(graph) ? memory + cells.begin(graph) : nullptr; }
};

// A warp for each row of A, and then for each row of S.
template <class T> __global__ void __launch_bounds__(kBlockSize) spread_rows(Coarsen<T> job, DensePlan<T> plan) {
  const bool of_adjacency = warp_index() < job.adjacency.rows.count;
  const Matrix<T> matrix = of_adjacency ? job.adjacency : job.assignment;
  const Index row = warp_index() - (of_adjacency ? 0 : job.adjacency.rows.count);
  if (row >= matrix.rows.count) return;
  const Index graph = of_adjacency ? job.graphs.containing(row) : job.pooled_graphs.containing(row);
  const DenseGraph dense{job.graph(graph)};
  T* memory = plan.memory_of(graph);
  for (Index first = matrix.rows.begin(row), end = matrix.rows.end(row); memory && first < end; first += kWarpSize) {
    const Index entry = lesser(first + Warp::rank(), end - 1), node = matrix.columns[entry] - dense.first_node;
    const Index at = of_adjacency ? node * dense.nodes + row - dense.first_node
                                  : dense.assignment_at() + (row - dense.first_cluster) * dense.nodes + node;
    add_in_order(memory, first + Warp::rank() < end ? at : -1, matrix.weights[entry]);
  }
}

template <class T>
__global__ void __launch_bounds__(kBlockSize) multiply_graphs(Coarsen<T> job, DensePlan<T> plan, bool is_second) {
  const Index graph = plan.tiles.containing(blockIdx.x), tile = blockIdx.x - plan.tiles.begin(graph);
  const DenseGraph dense{job.graph(graph)};
  T *memory = plan.memory_of(graph), *assignment = memory + dense.assignment_at(),
    *partial = memory + dense.partial_at();
  const DenseProduct<T> product =
      is_second ? DenseProduct<T>{partial, assignment, memory, dense.clusters, dense.clusters, dense.nodes}
                : DenseProduct<T>{assignment, memory, partial, dense.clusters, dense.nodes, dense.nodes};
  const Index first_column = tile % dense.tiles_across() * kTileSide;
  if (first_column < product.width) multiply_tile(product, tile / dense.tiles_across() * kTileSide, first_column);
}

template <class T>
void multiply_densely(Context& ctx, const Coarsen<T>& job, const DensePlan<T>& plan, const Pattern& wanted, T* out) {
  launch(ctx, spread_rows<T>, ceil_div(job.adjacency.rows.count + job.assignment.rows.count, kWarps), job, plan);
  for (const bool is_second : {false, true}) launch(ctx, multiply_graphs<T>, plan.tiles.total, job, plan, is_second);
  each(ctx, wanted.rows.total, [=] __device__(Index entry) {
    const Index row = wanted.rows.containing(entry), graph = job.pooled_graphs.containing(row);
    const Coarsened sizes = job.graph(graph);
    if (const T* result = plan.memory_of(graph))
      out[entry] = result[(row - sizes.first_cluster) * sizes.clusters + wanted.columns[entry] - sizes.first_cluster];
  });
}

void check_blocks(const Context& ctx, const Pattern& pattern, const Segments& row_graphs, const Segments& graphs) {
  check(ctx, row_graphs);
  check(ctx, pattern.rows);
  each(ctx, pattern.rows.total, [=] __device__(Index entry) {
    const Index graph = row_graphs.containing(pattern.rows.containing(entry)), node = pattern.columns[entry];
    assert(node >= graphs.begin(graph) && node < graphs.end(graph) && "indices must stay within their own graph");
  });
}

}  // namespace

template <class T> void run(Context& ctx, const Coarsen<T>& job) {
  const Index graphs = job.graphs.count, clusters = job.assignment.rows.count;
  check_blocks(ctx, job.adjacency, job.graphs, job.graphs);
  check_blocks(ctx, job.assignment, job.pooled_graphs, job.graphs);
  CoarsePattern pattern{job.assignment, job.adjacency, job.pooled_graphs};
  count_entries(ctx, pattern, job.indptr);
  lengths_to_offsets(ctx, job.indptr, clusters);

  Index *cells = ctx.scratch<Index>(graphs + 1), *tiles = ctx.scratch<Index>(graphs + 1);
  Counter* largest_sparse = zeros<Counter>(ctx, 1);
  each(ctx, graphs, [=] __device__(Index graph) {
    const DenseGraph dense{job.graph(graph)};
    const Index entries = job.indptr[dense.first_cluster + dense.clusters] - job.indptr[dense.first_cluster];
    const bool is_dense =
        entries && double(dense.clusters) * dense.cells() / kDenseAdvantage < job.sparse_cost(dense, entries);
    cells[graph] = is_dense ? dense.cells() : 0;
    tiles[graph] = is_dense ? dense.tiles() : 0;
    if (!is_dense) atomicMax(largest_sparse, Counter(dense.nodes));
  });
  lengths_to_offsets(ctx, cells, graphs);
  lengths_to_offsets(ctx, tiles, graphs);
  const auto [entries, num_cells, num_tiles, span] =
      read(ctx, job.indptr + clusters, cells + graphs, tiles + graphs, largest_sparse);
  job.allocate(ctx, entries);
  if (entries == 0) return;
  write_entries(ctx, pattern, job.indptr, job.indices->template data<Index>());

  const DensePlan<T> plan{
      {cells, graphs, num_cells, "cells"}, {tiles, graphs, num_tiles, "tiles"}, zeros<T>(ctx, num_cells)};
  const SampledProduct<T> product{job.assignment, job.adjacency, job.assignment, job.result(),
                                  job.weights->template data<T>()};
  if (num_cells) multiply_densely(ctx, job, plan, product.wanted, product.out);
  if (span == 0) return;
  multiply_sparsely(ctx, product, span, [=] __device__(Index row) {
    const Index graph = job.pooled_graphs.containing(row);
    return plan.memory_of(graph) ? Index{-1} : job.graphs.begin(graph);
  });
}

DGLPOOL_INSTANTIATE(Coarsen);

}  // namespace dglpool::cuda
