// An edge list to sorted, distinct rows of in-neighbours. Host only: it runs once for each batch.
#pragma once

#include <tuple>

#include "common/context.h"
#include "common/sparse.h"

namespace dglpool {

enum class Loops { kKeep, kAdd, kDrop };

// indptr, indices, how many edges each entry stands for (1 for an added loop), each edge's entry
// (-1 for a dropped loop; empty unless asked for), and whether the counts are symmetric.
using CompressedEdges = std::tuple<Tensor, Tensor, Tensor, Tensor, bool>;

namespace cpu {
CompressedEdges compress_edges(Context& ctx, const Index* sources, const Index* targets, Index edges, Segments graphs,
                               Loops loops, bool locate_edges);
}

inline CompressedEdges compress_edges(Context& ctx, Tensor sources, Tensor targets, Tensor offsets, Index num_nodes,
                                      Index loops, bool locate_edges) {
  require(ctx.cuda_device < 0, "compress_edges takes CPU tensors.");
  return cpu::compress_edges(ctx, sources.data<Index>(), targets.with_shape(sources.shape).data<Index>(),
                             sources.length(), as_segments(offsets, num_nodes), Loops(loops), locate_edges);
}

}  // namespace dglpool
