// Every simple path from every node, for exact attention.
#pragma once

#include <tuple>

#include "common/context.h"
#include "common/paths.h"

namespace dglpool {

struct ListSubtrees {
  Pattern graph;
  int max_size;
  Index* offsets;
  Tensor* subtrees;  // The kernel allocates it, once it knows the size.

  // Counts a root's paths. `tally` adds to the total of all roots and returns it, so that all stop once it is too
  // large.
  template <class Tally> HOST_DEVICE Index count(Index root, const Tally& tally) const {
    constexpr Index kTallyEvery = 256;
    Index paths = 1;
    for (PathCursor cursor(graph, root, max_size); cursor.advance();) {
      if (++paths % kTallyEvery == 0 && tally(kTallyEvery) > kMaxListedSubtrees) break;
    }
    return paths;
  }

  HOST_DEVICE void write(Index root, Index* out) const {
    PathCursor cursor(graph, root, max_size);
    for (Index i = offsets[root]; i < offsets[root + 1]; ++i, cursor.advance()) cursor.write(out + i * max_size);
  }

  Index* allocate(Context& ctx, Index total) const {
    require(total <= kMaxListedSubtrees, "This batch has more than the limit of ", kMaxListedSubtrees,
            " subtrees for num_samples=None. Set num_samples to a number such as 12, or lower max_size.");
    return (*subtrees = ctx.empty(DType::kInt64, {total, max_size})).data<Index>();
  }
};
DGLPOOL_DECLARE_KERNELS(ListSubtrees)

inline std::tuple<Tensor, Tensor> list_subtrees(Context& ctx, Tensor indptr, Tensor indices, Index max_size) {
  const Pattern graph = as_square_pattern(indptr, indices);
  const Tensor offsets = ctx.empty(DType::kInt64, indptr.shape);
  Tensor subtrees;
  DGLPOOL_RUN(ctx, ListSubtrees{graph, checked_max_size(max_size), offsets.data<Index>(), &subtrees});
  return {subtrees, offsets};
}

}  // namespace dglpool
