#include "ops/segment_topk.h"

#include <algorithm>
#include <vector>

#include "cpu/checks.h"
#include "cpu/parallel.h"
#include "cpu/simd.h"

namespace dglpool::cpu {
namespace {

template <class T> class Ranker {
 public:
  // Writes the positions of the k best scores, best first, each plus `base`.
  void best(const T* scores, Index count, Index k, Index base, Index* out) {
    if (count <= kCountingLimit) return rank_by_counting(scores, count, k, base, out);
    items_.resize(count);
    for (Index i = 0; i < count; ++i) items_[i] = {score_key(scores[i]), uint32_t(i)};
    if (k * kSelectionRatio <= count) {
      std::nth_element(items_.begin(), items_.begin() + k, items_.end());
      std::sort(items_.begin(), items_.begin() + k);
    } else {
      radix_sort();
    }
    for (Index i = 0; i < k; ++i) out[i] = base + items_[i].position;
  }

 private:
  using Key = ScoreKey<T>;
  using Signed = std::make_signed_t<Key>;
  static constexpr Index kCountingLimit = 128, kSelectionRatio = 16;

  struct Item {
    Key key;
    uint32_t position;
    bool operator<(const Item& other) const {
      return key < other.key || (key == other.key && position < other.position);
    }
  };

  // A score's rank is the number that beat it: quadratic, but a vector at a time and with no branch to mispredict.
  static void rank_by_counting(const T* scores, Index count, Index k, Index base, Index* out) {
    constexpr Index lanes = kLanes<Signed>;
    Signed keys[kCountingLimit + lanes], ranks[kCountingLimit + lanes];
    for (Index i = 0; i < count; ++i) keys[i] = Signed(score_key(scores[i]) ^ (Key{1} << (8 * sizeof(Key) - 1)));
    store(keys + count, Vector<Signed>{});
    Vector<Signed> lane;
    for (Index i = 0; i < lanes; ++i) lane[i] = Signed(i);
    for (Index first = 0; first < count; first += lanes) {
      const Vector<Signed> own = load(keys + first);
      Vector<Signed> rank = Vector<Signed>{} + Signed(first);  // A true comparison is -1.
      Index other = 0;
      for (; other < first; ++other) rank += own < keys[other];
      for (; other < lesser(first + lanes, count); ++other)
        rank -= (own > keys[other]) | ((own == keys[other]) & (lane > Signed(other - first)));
      for (; other < count; ++other) rank -= own > keys[other];
      store(ranks + first, rank);
    }
    Index order[kCountingLimit];
    for (Index i = 0; i < count; ++i) order[ranks[i]] = base + i;
    std::copy_n(order, k, out);
  }

  // Stable, so ties stay in the order of their positions.
  void radix_sort() {
    constexpr int kDigits = sizeof(Key);
    uint32_t starts[kDigits][256] = {};
    for (const Item& item : items_) {
      for (int digit = 0; digit < kDigits; ++digit) ++starts[digit][(item.key >> (8 * digit)) & 255];
    }
    uint32_t totals[kDigits] = {};
    for (int bucket = 0; bucket < 256; ++bucket) {
      for (int digit = 0; digit < kDigits; ++digit) {
        const uint32_t size = starts[digit][bucket];
        starts[digit][bucket] = totals[digit];
        totals[digit] += size;
      }
    }
    spare_.resize(items_.size());
    for (int digit = 0; digit < kDigits; ++digit) {
      for (const Item& item : items_) spare_[starts[digit][(item.key >> (8 * digit)) & 255]++] = item;
      items_.swap(spare_);
    }
  }

  std::vector<Item> items_, spare_;
};

}  // namespace

template <class T> void run(Context& ctx, const TopK<T>& job) {
  const Segments segments = job.segments;
  check(ctx, segments);
  Index* offsets = job.kept_offsets;
  offsets[0] = 0;
  for (Index segment = 0; segment < segments.count; ++segment) {
    require(job.wanted(segment) >= 0, "k must not be negative, but it is ", job.wanted(segment), " for segment ",
            segment, ".");
    offsets[segment + 1] = offsets[segment] + lesser(job.wanted(segment), segments.length(segment));
  }
  *job.kept = ctx.empty(DType::kInt64, {offsets[segments.count]});
  Index* kept = job.kept->template data<Index>();
  parallel_for(ctx, segments.count, 6 * segments.total, [&](Index first, Index last) {
    Ranker<T> ranker;
    for (Index segment = first; segment < last; ++segment) {
      const Index begin = segments.begin(segment), k = offsets[segment + 1] - offsets[segment];
      Index* out = kept + offsets[segment];
      if (k > 0) ranker.best(job.scores + begin, segments.length(segment), k, begin, out);
      if (!job.sorted) std::sort(out, out + k);
    }
  });
}

DGLPOOL_INSTANTIATE(TopK);

}  // namespace dglpool::cpu
