// Checks of what offsets, ids and weights hold. Kernels run them first and then trust their input.
#pragma once

#include <vector>

#include "common/context.h"
#include "common/sparse.h"

namespace dglpool::cpu {

void check(const Context& ctx, const Segments& segments);
void check(const Context& ctx, const Pattern& pattern);
void check_simple_graph(const Context& ctx, const Pattern& graph);
void check_ids(const Context& ctx, const Index* ids, Index count, Index lowest, Index end, const char* name);
template <class T> void check_weights(const Context& ctx, const Matrix<T>& matrix);
[[noreturn]] void fail_crossing_edge(Index target);

// Where each id below `end` is among `rows`, or -1. The rows must be distinct.
std::vector<Index> places_of(const Context& ctx, const Index* rows, Index count, Index end);

}  // namespace dglpool::cpu
