#include "cuda/checks.cuh"
#include "cuda/rows.cuh"
#include "ops/segment_matmul.h"

namespace dglpool::cuda {
namespace {

constexpr int kSide = 4;

template <class T> struct Tile {
  T cells[kSide * kSide];

  __device__ void operator+=(const Tile& other) {
    for (int i = 0; i < kSide * kSide; ++i) cells[i] += other.cells[i];
  }
};

// Each column of the reduction is a tile of the result, kept in registers: 8 loads feed 16 multiply-adds.
// A tile's own columns lie `across` apart, so that neighbouring lanes read neighbouring values.
template <class T> struct OuterTiles : Summing<Tile<T>> {
  SegmentOuter<T> job;
  Index across;

  __device__ void add(Tile<T>& sum, Index, Index row, Index tile) const {
    T left[kSide], right[kSide];
    for (int i = 0; i < kSide; ++i) {
      left[i] = job.left[row * job.height + lesser(tile / across * kSide + i, job.height - 1)];
      right[i] = job.right[row * job.width + lesser(tile % across + i * across, job.width - 1)];
    }
    for (int i = 0; i < kSide * kSide; ++i) sum.cells[i] += left[i / kSide] * right[i % kSide];
  }
  __device__ void finish(const Tile<T>& sum, Index segment, Index tile) const {
    for (int i = 0; i < kSide * kSide; ++i) {
      const Index row = tile / across * kSide + i / kSide, column = tile % across + i % kSide * across;
      if (row < job.height && column < job.width)
        job.out[(segment * job.height + row) * job.width + column] = sum.cells[i];
    }
  }
};

// A thread for each pack of the result.
template <class T, int kSize> void multiply(Context& ctx, const SegmentMatmul<T>& job, const T* matrices) {
  const Index packs = job.width / kSize;
  each(ctx, job.segments.total * packs, [=] __device__(Index i) {
    const Index row = i / packs;
    const T* matrix = matrices + job.segments.containing(row) * job.depth * job.width;
    Pack<T, kSize> sum{};
    for (Index k = 0; k < job.depth; ++k)
      sum.add_scaled(job.values[row * job.depth + k], Pack<T, kSize>::at(matrix + k * job.width, i - row * packs));
    sum.store(job.out, i);
  });
}

template <class T> const T* transposed_matrices(Context& ctx, const SegmentMatmul<T>& job) {
  const Index size = job.depth * job.width;
  T* matrices = ctx.scratch<T>(job.segments.count * size);
  each(ctx, job.segments.count * size, [=] __device__(Index i) {
    matrices[i] = job.matrices[i / size * size + i % job.width * job.depth + i % size / job.width];
  });
  return matrices;
}

}  // namespace

template <class T> void run(Context& ctx, const SegmentOuter<T>& job) {
  check(ctx, job.segments);
  const Index across = ceil_div(job.width, kSide);
  reduce(ctx, job.segments, ceil_div(job.height, kSide) * across, OuterTiles<T>{{}, job, across});
}

template <class T> void run(Context& ctx, const SegmentMatmul<T>& job) {
  check(ctx, job.segments);
  const T* matrices = job.transposed ? transposed_matrices(ctx, job) : job.matrices;
  if (fits_packs(job.width, matrices, job.out)) {
    multiply<T, kPackSize<T>>(ctx, job, matrices);
  } else {
    multiply<T, 1>(ctx, job, matrices);
  }
}

DGLPOOL_INSTANTIATE(SegmentOuter);
DGLPOOL_INSTANTIATE(SegmentMatmul);

}  // namespace dglpool::cuda
