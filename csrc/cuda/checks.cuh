// Checks of what offsets, ids and weights hold. A failed one asserts on the device, which stops the stream before any
// later kernel can trust the input. The host does not wait.
#pragma once

#include "common/sparse.h"
#include "cuda/launch.cuh"

namespace dglpool::cuda {

void check(const Context& ctx, const Segments& segments);
void check(const Context& ctx, const Pattern& pattern);
void check_simple_graph(const Context& ctx, const Pattern& graph);
void check_ids(const Context& ctx, const Index* ids, Index count, Index lowest, Index end);
template <class T> void check_weights(const Context& ctx, const Matrix<T>& matrix);

// Where each id below `end` is among `rows`, or -1. The rows must be distinct.
const Index* places_of(Context& ctx, const Index* rows, Index count, Index end);

}  // namespace dglpool::cuda
