// S A S^T for a block-diagonal sparse assignment S and adjacency A.
// The result has an entry wherever the patterns give one, whatever the weights, with sorted columns.
#pragma once

#include <tuple>

#include "common/context.h"
#include "common/limits.h"
#include "common/sparse.h"

namespace dglpool {

// One graph's nodes before and after pooling.
struct Coarsened {
  Index first_node, nodes, first_cluster, clusters;
};

template <class T> struct Coarsen {
  Matrix<T> assignment, adjacency;
  Segments graphs, pooled_graphs;
  bool symmetric;  // A promise that A is, so that half of the result gives the rest.
  Index* indptr;
  Tensor* indices;  // The kernel allocates these two, once it knows the size.
  Tensor* weights;

  HOST_DEVICE Coarsened graph(Index i) const {
    return {graphs.begin(i), graphs.length(i), pooled_graphs.begin(i), pooled_graphs.length(i)};
  }
  HOST_DEVICE double assigned(const Coarsened& block) const {
    return assignment.rows.begin(block.first_cluster + block.clusters) - assignment.rows.begin(block.first_cluster);
  }
  HOST_DEVICE double edges(const Coarsened& block) const {
    return adjacency.rows.begin(block.first_node + block.nodes) - adjacency.rows.begin(block.first_node);
  }
  // In indexed multiply-adds, for a result of this many entries.
  HOST_DEVICE double sparse_cost(const Coarsened& block, Index entries) const {
    return assigned(block) * edges(block) / block.nodes + entries * (4 + assigned(block) / block.clusters);
  }

  void allocate(Context& ctx, Index entries) const {
    require(entries <= kMaxPooledEdges, "Pooling this batch would make more than the limit of ", kMaxPooledEdges,
            " edges, because it joins all the kept neighbours of a hub. Use smaller batches, a lower ratio or k, or "
            "TopKPool.");
    *indices = ctx.empty(DType::kInt64, {entries});
    *weights = ctx.empty(kDTypeOf<T>, {entries});
  }
  Pattern result() const {
    return {{indptr, assignment.rows.count, indices->numel(), "indptr"}, indices->data<Index>(), assignment.rows.count};
  }
};
DGLPOOL_DECLARE_FLOAT_KERNELS(Coarsen)

inline std::tuple<Tensor, Tensor, Tensor> coarsen(Context& ctx, Tensor assignment_weights, Tensor assignment_indptr,
                                                  Tensor assignment_indices, Tensor weights, Tensor indptr,
                                                  Tensor indices, Tensor offsets, Tensor pooled_offsets,
                                                  bool symmetric) {
  const Pattern adjacency = as_square_pattern(indptr, indices);
  const Index nodes = adjacency.rows.count;
  const Pattern assignment = as_pattern(assignment_indptr, assignment_indices, nodes);
  const Segments graphs = as_segments(offsets, nodes);
  const Segments pooled_graphs = as_segments(pooled_offsets.with_shape(offsets.shape), assignment.rows.count);
  const Tensor pooled_indptr = ctx.empty(DType::kInt64, assignment_indptr.shape);
  Tensor pooled_indices, pooled_weights;
  DGLPOOL_RUN_FLOAT(ctx, assignment_weights, Coarsen, as_matrix<T>(assignment, assignment_weights),
                    as_matrix<T>(adjacency, weights), graphs, pooled_graphs, symmetric, pooled_indptr.data<Index>(),
                    &pooled_indices, &pooled_weights);
  return {pooled_weights, pooled_indptr, pooled_indices};
}

}  // namespace dglpool
