// For each subtree and each pair of slots that are not consecutive, 1 if an edge joins them in either direction.
// The pairs run (0, 2), (0, 3), ..., (1, 3), ...
#pragma once

#include "common/context.h"
#include "common/paths.h"

namespace dglpool {

struct SubtreeChords {
  Pattern graph;
  const Index* subtrees;
  Index count;
  int slots;
  float* out;

  HOST_DEVICE Index pairs() const { return (slots - 1) * (slots - 2) / 2; }
  HOST_DEVICE void write(Index subtree) const {
    const Index* path = subtrees + subtree * slots;
    float* flag = out + subtree * pairs();
    for (int first = 0; first < slots; ++first) {
      for (int second = first + 2; second < slots; ++second) {
        const Index a = path[first], b = path[second];
        *flag++ = a >= 0 && b >= 0 && (has_entry(graph, a, b) || has_entry(graph, b, a));
      }
    }
  }
};
DGLPOOL_DECLARE_KERNELS(SubtreeChords)

inline Tensor subtree_chords(Context& ctx, Tensor subtrees, Tensor indptr, Tensor indices) {
  SubtreeChords job{as_square_pattern(indptr, indices), subtrees.data<Index>(), subtrees.with_ndim(2).rows(),
                    checked_max_size(subtrees.width()), nullptr};
  const Tensor out = ctx.empty(DType::kFloat32, {job.count, job.pairs()});
  job.out = out.data<float>();
  DGLPOOL_RUN(ctx, job);
  return out;
}

}  // namespace dglpool
