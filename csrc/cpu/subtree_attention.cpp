#include "ops/subtree_attention.h"

#include <algorithm>
#include <vector>

#include "cpu/checks.h"
#include "cpu/parallel.h"
#include "cpu/simd.h"

namespace dglpool::cpu {
namespace {

// The distinct (slot, node) pairs among one root's subtrees. Samples share most of their nodes, so
// merging them first saves most of the wide row operations. Member 0 stands for the padding.
template <class T> class Members {
 public:
  std::vector<Index> nodes, slot_begin;
  std::vector<T> amounts;

  explicit Members(const SubtreeInputs<T>& inputs) : slot_begin(inputs.slots + 1), in_(inputs) {}

  void collect(Index root) {
    begin_ = in_.roots.begin(root);
    count_ = in_.roots.length(root);
    const Index slots = in_.slots, count = count_;
    if (Index(nodes.size()) < count * slots + 2) {
      nodes.resize(count * slots + 2, -1);
      amounts.resize(nodes.size());
      member_of_.resize(count * slots);
    }
    const Index* subtrees = in_.subtrees + begin_ * slots;
    Index size = 1;
    for (Index slot = 0; slot < slots; ++slot) {
      const Index first = slot_begin[slot] = size;
      for (Index i = 0; i < count; ++i) {
        const Index node = subtrees[i * slots + slot];
        // A collision only misses a merge.
        Index& recent = recent_[uint64_t(node) % kRecent];
        const bool known = (recent >= first) & (recent < size) & (nodes[recent] == node);
        recent = known ? recent : size;
        nodes[size] = node;
        member_of_[i * slots + slot] = node < 0 ? 0 : recent;
        size += !known & (node >= 0);
      }
    }
    slot_begin[slots] = size;
  }

  // Sets each member's amount to the sum of amount(subtree) over the subtrees that it is in.
  template <class Amount> void total(const Amount& amount) {
    std::fill_n(amounts.begin(), slot_begin.back(), T(0));
    for (Index i = 0; i < count_; ++i) {
      const T value = amount(begin_ + i);
      for (Index slot = 0; slot < in_.slots; ++slot) amounts[member_of_[i * in_.slots + slot]] += value;
    }
    amounts[0] = 0;
  }

  T sum_over(Index subtree) const {
    T sum = 0;
    for (Index slot = 0; slot < in_.slots; ++slot) sum += amounts[member_of_[(subtree - begin_) * in_.slots + slot]];
    return sum;
  }

  template <class Visit> void for_each(const Visit& visit) {
    for (Index slot = 0; slot < in_.slots; ++slot) {
      for (Index i = slot_begin[slot]; i < slot_begin[slot + 1]; ++i) visit(slot, nodes[i], amounts[i]);
    }
  }

 private:
  static constexpr uint64_t kRecent = 128;
  const SubtreeInputs<T> in_;
  Index begin_ = 0, count_ = 0, recent_[kRecent] = {};
  std::vector<Index> member_of_;
};

template <class T> Index check_and_estimate(const Context& ctx, const SubtreeInputs<T>& in) {
  check(ctx, in.roots);
  check_ids(ctx, in.subtrees, in.roots.total * in.slots, -1, in.nodes, "subtrees");
  return in.roots.total * in.slots * in.heads * (4 + in.width / 32);
}

template <class T> void write_weights(const SubtreeAttention<T>& job, Index first, Index last) {
  const Segments roots = job.roots;
  const Index heads = job.heads;
  T* weights = job.weights;
  for (Index root = first; root < last; ++root) {
    for (Index head = 0; head < heads; ++head) {
      T largest = -infinity<T>();
      for (Index i = roots.begin(root); i < roots.end(root); ++i)
        largest = greater(largest, weights[i * heads + head] = job.score(i, head));
      for (Index i = roots.begin(root); i < roots.end(root); ++i) weights[i * heads + head] -= softmax_shift(largest);
    }
  }
  exp_in_place(weights + roots.begin(first) * heads, (roots.begin(last) - roots.begin(first)) * heads);
  for (Index root = first; root < last; ++root) {
    for (Index head = 0; head < heads; ++head) {
      T sum = 0;
      for (Index i = roots.begin(root); i < roots.end(root); ++i) sum += weights[i * heads + head];
      const T scale = reciprocal_or_zero(sum);
      for (Index i = roots.begin(root); i < roots.end(root); ++i) weights[i * heads + head] *= scale;
    }
  }
}

// The gradient of each subtree's raw score, for one root and head.
template <class T>
void write_score_grads(const SubtreeAttentionBackward<T>& job, Members<T>& members, Index root, Index head) {
  T* grad_raw = job.grad_raw;
  members.for_each([&](Index slot, Index node, T& amount) {
    amount = dot(job.grad_out + job.out_at(root, slot, head), job.values + job.value_at(node, slot, head), job.width);
  });
  T mean = 0;
  for (Index i = job.roots.begin(root); i < job.roots.end(root); ++i) {
    const Index at = i * job.heads + head;
    grad_raw[at] = members.sum_over(i) * job.kept(i, head) + (job.grad_weights ? job.grad_weights[at] : T(0));
    mean += job.weights[at] * grad_raw[at];
  }
  for (Index i = job.roots.begin(root); i < job.roots.end(root); ++i) {
    const Index at = i * job.heads + head;
    grad_raw[at] = job.weights[at] * (grad_raw[at] - mean) * leaky_slope(job.raw_score(i, head), job.negative_slope);
  }
}

// Adds every root's share into the gradients of the nodes in [first, last).
template <class T> void scatter_grads(const SubtreeAttentionBackward<T>& job, Index first, Index last) {
  const auto owned = [=](Index node) { return (node >= first) & (node < last); };
  std::fill(job.grad_scores + job.score_at(first, 0, 0), job.grad_scores + job.score_at(last, 0, 0), T(0));
  if (job.grad_values)
    std::fill(job.grad_values + job.value_at(first, 0, 0), job.grad_values + job.value_at(last, 0, 0), T(0));
  Members<T> members(job);
  for (Index root = 0; root < job.roots.count; ++root) {
    Index touches = 0;
    for (Index i = job.roots.begin(root) * job.slots; i < job.roots.end(root) * job.slots; ++i)
      touches |= owned(job.subtrees[i]);
    if (!touches) continue;
    members.collect(root);
    for (Index head = 0; head < job.heads; ++head) {
      members.total([&](Index i) { return job.grad_raw[i * job.heads + head]; });
      members.for_each([&](Index slot, Index node, T amount) {
        if (owned(node)) job.grad_scores[job.score_at(node, slot, head)] += amount;
      });
      if (!job.grad_values) continue;
      members.total([&](Index i) { return job.weights[i * job.heads + head] * job.kept(i, head); });
      members.for_each([&](Index slot, Index node, T amount) {
        if (owned(node))
          add_scaled(job.grad_values + job.value_at(node, slot, head), amount,
                     job.grad_out + job.out_at(root, slot, head), job.width);
      });
    }
  }
}

}  // namespace

template <class T> void run(Context& ctx, const SubtreeAttention<T>& shared_job) {
  parallel_for(ctx, shared_job.roots.count, check_and_estimate(ctx, shared_job), [&](Index first, Index last) {
    const SubtreeAttention<T> job = shared_job;
    write_weights(job, first, last);
    Members<T> members(job);
    std::vector<const T*> rows;
    for (Index root = first; root < last; ++root) {
      members.collect(root);
      for (Index head = 0; head < job.heads; ++head) {
        members.total([&](Index i) { return job.weights[i * job.heads + head] * job.kept(i, head); });
        rows.assign(1, nullptr);
        members.for_each(
            [&](Index slot, Index node, T) { rows.push_back(job.values + job.value_at(node, slot, head)); });
        const Index outputs = job.projected ? 1 : job.slots;
        for (Index slot = 0; slot < outputs; ++slot) {
          weighted_sum(
              job.out + job.out_at(root, slot, head), job.width, members.slot_begin[slot],
              members.slot_begin[job.projected ? job.slots : slot + 1], [&](Index i) { return rows[i]; },
              [&](Index i) { return members.amounts[i]; });
        }
      }
    }
  });
}

template <class T> void run(Context& ctx, const SubtreeAttentionBackward<T>& shared_job) {
  const Index nanoseconds = check_and_estimate(ctx, shared_job);
  parallel_for(ctx, shared_job.roots.count, nanoseconds, [&](Index first, Index last) {
    const SubtreeAttentionBackward<T> job = shared_job;
    Members<T> members(job);
    for (Index root = first; root < last; ++root) {
      members.collect(root);
      for (Index head = 0; head < job.heads; ++head) write_score_grads(job, members, root, head);
    }
  });
  parallel_owners(
      ctx, shared_job.nodes, 32 + shared_job.width * shared_job.heads, nanoseconds,
      [&](Index first, Index last) { scatter_grads(SubtreeAttentionBackward<T>(shared_job), first, last); });
}

DGLPOOL_INSTANTIATE(SubtreeAttention);
DGLPOOL_INSTANTIATE(SubtreeAttentionBackward);

}  // namespace dglpool::cpu
