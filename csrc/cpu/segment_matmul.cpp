#include "ops/segment_matmul.h"

#include <vector>

#include "cpu/checks.h"
#include "cpu/gemm.h"
#include "cpu/parallel.h"

namespace dglpool::cpu {

constexpr Index kBlockRows = 192;

template <class T> void run(Context& ctx, const SegmentOuter<T>& job) {
  const Segments segments = job.segments;
  const Index height = job.height, width = job.width;
  check(ctx, segments);
  parallel_for(ctx, segments.count, segments.total * height * width / 24, [&](Index first, Index last) {
    std::vector<T> panels;
    for (Index segment = first; segment < last; ++segment) {
      const Index begin = segments.begin(segment), end = segments.end(segment);
      for (Index row = begin; row == begin || row < end; row += kBlockRows) {
        const Index depth = lesser(kBlockRows, end - row);
        panels.resize(greater<size_t>(panels.size(), depth * padded_width<T>(width)));
        pack_panels<T>({job.right + row * width, width, 1}, depth, width, panels.data());
        multiply<T>({job.left + row * height, 1, height}, panels.data(), height, depth, width,
                    job.out + segment * height * width, width, row > begin);
      }
    }
  });
}

template <class T> void run(Context& ctx, const SegmentMatmul<T>& job) {
  const Segments segments = job.segments;
  const Index depth = job.depth, width = job.width;
  check(ctx, segments);
  parallel_for(ctx, segments.count, segments.total * depth * width / 24, [&](Index first, Index last) {
    std::vector<T> panels(depth * padded_width<T>(width));
    for (Index segment = first; segment < last; ++segment) {
      pack_panels<T>({job.matrices + segment * depth * width, job.depth_stride(), job.width_stride()}, depth, width,
                     panels.data());
      for (Index row = segments.begin(segment); row < segments.end(segment); row += kBlockRows) {
        multiply<T>({job.values + row * depth, depth, 1}, panels.data(),
                    lesser(kBlockRows, segments.end(segment) - row), depth, width, job.out + row * width, width);
      }
    }
  });
}

DGLPOOL_INSTANTIATE(SegmentOuter);
DGLPOOL_INSTANTIATE(SegmentMatmul);

}  // namespace dglpool::cpu
