// For every node, a uniform sample of the simple paths that start there.
#pragma once

#include "common/context.h"
#include "common/long_subtrees.h"
#include "common/short_subtrees.h"

namespace dglpool {

struct SampleSubtrees {
  Pattern graph;
  int max_size;
  Index num_samples;
  const Index* seed;
  Segments graphs;  // If given, a node's draws follow from its position in its own graph.
  Index* out;

  HOST_DEVICE Random random_for(Index root) const {
    return Random(*seed, graphs.offsets ? root - graphs.begin(graphs.containing(root)) : root);
  }
  HOST_DEVICE Index* samples_of(Index root) const { return out + root * num_samples * max_size; }
};
DGLPOOL_DECLARE_KERNELS(SampleSubtrees)

inline Tensor sample_subtrees(Context& ctx, Tensor indptr, Tensor indices, Index max_size, Index num_samples,
                              Tensor seed, Tensor offsets) {
  const int size = checked_max_size(max_size);
  require(num_samples >= 1 && num_samples <= kMaxSamples, "num_samples must be from 1 to ", kMaxSamples, ", but got ",
          num_samples, ".");
  require(seed.numel() == 1, "seed must hold one integer, but its shape is ", seed.shape, ".");
  require(greater(indices.length(), indptr.length()) <= kMaxSamplerEdges, "Sampling takes at most ", kMaxSamplerEdges,
          " nodes or edges a call. Split the batch.");
  const Pattern graph = as_square_pattern(indptr, indices);
  const Index nodes = graph.rows.count;
  const Tensor out = ctx.empty(DType::kInt64, {nodes, num_samples, max_size});
  DGLPOOL_RUN(ctx, SampleSubtrees{graph, size, num_samples, seed.data<Index>(),
                                  offsets ? as_segments(offsets, nodes) : Segments{}, out.data<Index>()});
  return out;
}

}  // namespace dglpool
