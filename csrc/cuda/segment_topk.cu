// A warp ranks a short segment by counting. A block selects from a long one, and many blocks from a giant one.
// Only the survivors are ever sorted.
#include "cuda/checks.cuh"
#include "cuda/radix_select.cuh"
#include "cuda/sorting.cuh"
#include "ops/segment_topk.h"

namespace dglpool::cuda {
namespace {

constexpr Index kWarpLimit = 128, kBlockLimit = 65536, kOrderedInBlock = 1024;
constexpr Index kMostChunks = 128, kLeastChunkSize = 8192;

template <class T> __device__ Index kept_count(const TopK<T>& job, Index segment) {
  return job.kept_offsets[segment + 1] - job.kept_offsets[segment];
}

template <class T> __device__ void select(Warp, const TopK<T>& job, Index segment, Index* out) {
  using Key = ScoreKey<T>;
  const Index begin = job.segments.begin(segment), k = kept_count(job, segment);
  const int count = int(job.segments.length(segment)), lane = Warp::rank();
  const auto key_at = [&](int i) { return i < count ? score_key(job.scores[begin + i]) : ~Key{0}; };
  for (int first = 0, written = 0; first < count; first += kWarpSize) {
    const int own = first + lane;
    const Key key = key_at(own);
    int rank = 0;
    for (int others = 0; others < count; others += kWarpSize) {
      const Key loaded = key_at(others + lane);
      for (int i = 0; i < lesser(kWarpSize, count - others); ++i) {
        const Key other = shuffle(loaded, i);
        rank += other < key || (other == key && others + i < own);
      }
    }
    const bool survives = own < count && rank < k;
    const unsigned survivors = __ballot_sync(kAllLanes, survives);
    if (survives) out[job.sorted ? rank : written + __popc(survivors & ((1u << lane) - 1))] = begin + own;
    written += __popc(survivors);
  }
}

template <class T> __device__ void order_in_block(const T* scores, Index* survivors, int count) {
  __shared__ ScoreKey<T> keys[kOrderedInBlock];
  __shared__ Index positions[kOrderedInBlock];
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += kBlockSize) keys[i] = score_key(scores[positions[i] = survivors[i]]);
  __syncthreads();
  for (int own = threadIdx.x; own < count; own += kBlockSize) {
    int rank = 0;
    for (int i = 0; i < count; ++i) rank += keys[i] < keys[own] || (keys[i] == keys[own] && i < own);
    survivors[rank] = positions[own];
  }
}

template <class T> __device__ void select(Block, const TopK<T>& job, Index segment, Index* out) {
  const Index k = kept_count(job, segment);
  if (k == 0 || job.segments.length(segment) > kBlockLimit) return;
  RadixSelect<T> search{job.segments.begin(segment), job.segments.end(segment), uint32_t(k), 0, 0, 0};
  for (int shift = search.kFirstShift; shift >= 0; shift -= kDigitBits)
    search.fix_digit(shift, search.count_digits(job.scores, shift), 0);
  search.write_survivors(job.scores, out);
  if (job.sorted && k <= kOrderedInBlock) order_in_block(job.scores, out, int(k));
}

template <class T> __global__ void __launch_bounds__(kBlockSize) select_in_segments(TopK<T> job, Index* kept) {
  for_each_segment(
      blockIdx.x, job.segments.count, [&](Index segment) { return job.segments.length(segment) <= kWarpLimit; },
      [&](auto group, Index segment) { select(group, job, segment, kept + job.kept_offsets[segment]); });
}

// One launch for each digit, and a last one with a negative shift. Each starts by fixing the digit before.
template <class T>
__global__ void __launch_bounds__(kBlockSize)
    select_in_giants(TopK<T> job, const Index* giants, int shift, RadixSelect<T>* searches,
                     const uint32_t* earlier_counts, uint32_t* counts, Index* kept) {
  const Index segment = giants[blockIdx.x / kMostChunks], chunk = blockIdx.x % kMostChunks;
  const Index begin = job.segments.begin(segment), length = job.segments.length(segment);
  const Index chunks = lesser(kMostChunks, length / kLeastChunkSize);
  if (chunk >= chunks) return;
  RadixSelect<T> search{begin + length * chunk / chunks,
                        begin + length * (chunk + 1) / chunks,
                        uint32_t(kept_count(job, segment)),
                        0,
                        0,
                        0};
  if (shift < search.kFirstShift) {
    uint32_t total = 0, before = 0;
    for (Index other = 0; other < chunks; ++other) {
      if (other == chunk) before = total;
      total += earlier_counts[(blockIdx.x - chunk + other) * kDigits + threadIdx.x];
    }
    search = searches[blockIdx.x];
    search.fix_digit(shift + kDigitBits, total, before);
  }
  if (shift < 0) return search.write_survivors(job.scores, kept + job.kept_offsets[segment]);
  counts[thread_index()] = search.count_digits(job.scores, shift);
  if (threadIdx.x == 0) searches[blockIdx.x] = search;
}

template <class T> void select_giants(Context& ctx, const TopK<T>& job, const Index* giants, Index count, Index* kept) {
  const Index blocks = count * kMostChunks;
  auto* searches = ctx.scratch<RadixSelect<T>>(blocks);
  uint32_t *counts = ctx.scratch<uint32_t>(blocks * kDigits), *earlier = ctx.scratch<uint32_t>(blocks * kDigits);
  for (int shift = RadixSelect<T>::kFirstShift; shift >= -kDigitBits; shift -= kDigitBits) {
    launch(ctx, select_in_giants<T>, blocks, job, giants, shift, searches, earlier, counts, kept);
    std::swap(counts, earlier);
  }
}

// Two stable sorts: by score, and then back into segments.
template <class T> void sort_survivors(Context& ctx, const TopK<T>& job, Index* kept, Index count) {
  uint64_t* keys = ctx.scratch<uint64_t>(count);
  each(ctx, count, [=] __device__(Index i) { keys[i] = score_key(job.scores[kept[i]]); });
  const Index* by_score = sort_pairs(ctx, keys, kept, count, 8 * sizeof(T)).values;
  each(ctx, count, [=] __device__(Index i) { keys[i] = job.segments.containing(by_score[i]); });
  const Index* ordered = sort_pairs(ctx, keys, by_score, count, bits_for(job.segments.count)).values;
  each(ctx, count, [=] __device__(Index i) { kept[i] = ordered[i]; });
}

}  // namespace

template <class T> void run(Context& ctx, const TopK<T>& job) {
  const Segments segments = job.segments;
  check(ctx, segments);
  Counter *num_giants = zeros<Counter>(ctx, 2), *num_unordered = num_giants + 1;
  Index* giants = ctx.scratch<Index>(segments.total / kBlockLimit);
  each(ctx, segments.count, [=] __device__(Index segment) {
    assert(job.wanted(segment) >= 0 && "k must not be negative");
    const Index k = job.kept_offsets[segment] = lesser(job.wanted(segment), segments.length(segment));
    const bool is_giant = k > 0 && segments.length(segment) > kBlockLimit;
    if (is_giant) giants[atomicAdd(num_giants, Counter(1))] = segment;
    if (is_giant || k > kOrderedInBlock) atomicAdd(num_unordered, Counter(1));
  });
  lengths_to_offsets(ctx, job.kept_offsets, segments.count);
  const auto [total, giant_count, unordered] = read(ctx, job.kept_offsets + segments.count, num_giants, num_unordered);
  Index* kept = (*job.kept = ctx.empty(DType::kInt64, Shape{total})).template data<Index>();
  launch(ctx, select_in_segments<T>, blocks_for_segments(segments.count), job, kept);
  if (giant_count) select_giants(ctx, job, giants, giant_count, kept);
  if (job.sorted && unordered) sort_survivors(ctx, job, kept, total);
}

DGLPOOL_INSTANTIATE(TopK);

}  // namespace dglpool::cuda
