// The chosen rows of a square pattern, or the subgraph that they induce, with the entries they came from.
#pragma once

#include <tuple>

#include "common/context.h"
#include "common/sparse.h"

namespace dglpool {

struct TakeRows {
  Pattern pattern;
  const Index* rows;
  Index count;
  bool induced;  // Keep only the chosen columns too, and renumber them. The rows must then be distinct.
  Index* indptr;
  Tensor* indices;  // The kernel allocates these two, once it knows the size.
  Tensor* entries;
};
DGLPOOL_DECLARE_KERNELS(TakeRows)

inline std::tuple<Tensor, Tensor, Tensor> take_rows(Context& ctx, Tensor indptr, Tensor indices, Tensor rows,
                                                    bool induced) {
  const Pattern pattern = as_square_pattern(indptr, indices);
  const Tensor taken_indptr = ctx.empty(DType::kInt64, {rows.length() + 1});
  Tensor taken_indices, entries;
  DGLPOOL_RUN(ctx, TakeRows{pattern, rows.data<Index>(), rows.length(), induced, taken_indptr.data<Index>(),
                            &taken_indices, &entries});
  return {taken_indptr, taken_indices, entries};
}

}  // namespace dglpool
