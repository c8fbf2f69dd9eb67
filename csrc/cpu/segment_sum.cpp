#include "ops/segment_sum.h"

#include <vector>

#include "cpu/checks.h"
#include "cpu/parallel.h"
#include "cpu/simd.h"

namespace dglpool::cpu {

template <class T> void run(Context& ctx, const SegmentSum<T>& job) {
  constexpr Index kBlockRows = 1024;  // Long sums are carried in float64 between blocks.
  const Segments segments = job.segments;
  const Index width = job.width;
  check(ctx, segments);
  parallel_for(ctx, segments.count, segments.total * width / 8, [&](Index first, Index last) {
    std::vector<double> totals;
    for (Index segment = first; segment < last; ++segment) {
      T* out = job.out + segment * width;
      totals.assign(width, 0.0);
      for (Index begin = segments.begin(segment); begin < segments.end(segment); begin += kBlockRows) {
        weighted_sum(
            out, width, begin, lesser(begin + kBlockRows, segments.end(segment)),
            [&](Index row) { return job.values + row * width; }, [](Index) { return T(1); });
        for (Index c = 0; c < width; ++c) totals[c] += out[c];
      }
      const T scale = job.scale(segment);
      for (Index c = 0; c < width; ++c) out[c] = T(totals[c]) * scale;
    }
  });
}

template <class T> void run(Context& ctx, const SegmentBroadcast<T>& job) {
  const Segments segments = job.segments;
  const Index width = job.width;
  check(ctx, segments);
  parallel_for(ctx, segments.count, segments.total * width / 8, [&](Index first, Index last) {
    for (Index segment = first; segment < last; ++segment) {
      const T scale = job.scale(segment);
      const T* values = job.values + segment * width;
      for (Index row = segments.begin(segment); row < segments.end(segment); ++row) {
        T* out = job.out + row * width;
#pragma omp simd
        for (Index c = 0; c < width; ++c) out[c] = values[c] * scale;
      }
    }
  });
}

DGLPOOL_INSTANTIATE(SegmentSum);
DGLPOOL_INSTANTIATE(SegmentBroadcast);

}  // namespace dglpool::cpu
