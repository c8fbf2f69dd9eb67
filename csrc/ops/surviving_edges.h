// The edges between kept nodes, renumbered and grouped by graph. Host only: it builds a DGLGraph's edge list.
#pragma once

#include <tuple>

#include "common/context.h"
#include "common/sparse.h"

namespace dglpool {

// Sources, targets, the input edge behind each, and how many each graph has.
using SurvivingEdges = std::tuple<Tensor, Tensor, Tensor, Tensor>;

namespace cpu {
SurvivingEdges surviving_edges(Context& ctx, const Index* sources, const Index* targets, Index edges, Segments graphs,
                               const Index* kept, Index num_kept);
}

inline SurvivingEdges surviving_edges(Context& ctx, Tensor sources, Tensor targets, Tensor offsets, Index num_nodes,
                                      Tensor kept) {
  require(ctx.cuda_device < 0, "surviving_edges takes CPU tensors.");
  return cpu::surviving_edges(ctx, sources.data<Index>(), targets.with_shape(sources.shape).data<Index>(),
                              sources.length(), as_segments(offsets, num_nodes), kept.data<Index>(), kept.length());
}

}  // namespace dglpool
