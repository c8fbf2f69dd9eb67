// Size limits, listed for users in docs/limits.md.
#pragma once

#include "common/portable.h"

namespace dglpool {

// Walks of 8 nodes from one root number at most edges^4, so these two keep counts within 128 bits. The second also
// bounds the nodes, whose ids the sampler holds in 32 bits.
constexpr int kMaxSubtreeSize = 8;
constexpr Index kMaxSamplerEdges = (Index{1} << 31) - 1;
// Telling a root's samples apart is quadratic in their number.
constexpr Index kMaxSamples = 4096;
// Exact attention: 1.2 GB of ids at three nodes a subtree.
constexpr Index kMaxListedSubtrees = 50'000'000;
// Top-k packs a position within its segment into 32 bits.
constexpr Index kMaxRankedScores = (Index{1} << 31) - 1;
// 2.4 GB of ids and float32 weights.
constexpr Index kMaxPooledEdges = 200'000'000;

}  // namespace dglpool
