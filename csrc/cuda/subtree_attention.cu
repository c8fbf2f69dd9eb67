#include "cuda/checks.cuh"
#include "cuda/rows.cuh"
#include "cuda/sorting.cuh"
#include "ops/segment_softmax.h"
#include "ops/subtree_attention.h"

namespace dglpool::cuda {
namespace {

template <class T> __device__ T mixing_weight(const SubtreeInputs<T>& in, const T* weights, Index subtree, Index head) {
  return weights[subtree * in.heads + head] * in.kept(subtree, head);
}

template <class T> void write_raw_grads(Context& ctx, const SubtreeAttentionBackward<T>& job, const Index* root_of) {
  const Index heads = job.heads, count = job.roots.total * heads;
  dot_rows(ctx, RowDots<T>{count, job.slots, job.width, job.grad_out, job.values, job.grad_raw},
           [=] __device__(Index i, Index slot) {
             const Index subtree = i / heads, head = i % heads, node = job.subtrees[subtree * job.slots + slot];
             return Term<Index>{job.out_at(root_of[subtree], slot, head),
                                node < 0 ? -1 : job.value_at(node, slot, head)};
           });
  if (job.dropout || job.grad_weights) {
    each(ctx, count, [=] __device__(Index i) {
      job.grad_raw[i] =
          job.grad_raw[i] * job.kept(i / heads, i % heads) + (job.grad_weights ? job.grad_weights[i] : T(0));
    });
  }
  run(ctx, SoftmaxBackward<T>{job.roots, heads, job.grad_raw, job.weights, job.grad_raw});
  each(ctx, count, [=] __device__(Index i) {
    job.grad_raw[i] *= leaky_slope(job.raw_score(i / heads, i % heads), job.negative_slope);
  });
}

// For each (node, slot), where in `subtrees` that node fills that slot.
template <class T> Grouped find_uses(Context& ctx, const SubtreeInputs<T>& in) {
  const Index count = in.roots.total * in.slots, groups = in.nodes * in.slots;
  Index* keys = ctx.scratch<Index>(count);
  each(ctx, count,
       [=] __device__(Index i) { keys[i] = in.subtrees[i] < 0 ? groups : in.subtrees[i] * in.slots + i % in.slots; });
  return group_by_key(ctx, keys, count, groups);
}

template <class T>
void gather_value_grads(Context& ctx, const SubtreeAttentionBackward<T>& job, const Index* root_of,
                        const Grouped& uses) {
  RowSums<T> sums{uses.segments, job.heads, 1, job.width, job.grad_out, job.grad_values};
  if (!job.projected) {  // A node's one row takes the gradients of all slots and heads.
    Index* offsets = ctx.scratch<Index>(job.nodes + 1);
    each(ctx, job.nodes + 1, [=] __device__(Index node) { offsets[node] = uses.segments.begin(node * job.slots); });
    sums = {{offsets, job.nodes, uses.segments.total, "uses"}, 1, job.heads, job.width, job.grad_out, job.grad_values};
  }
  sum_rows(ctx, sums, [=] __device__(Index, Index i, Index channel, Index part) {
    const Index subtree = uses.positions[i] / job.slots, slot = uses.positions[i] % job.slots, head = channel + part;
    return Term<T>{mixing_weight(job, job.weights, subtree, head), job.out_at(root_of[subtree], slot, head)};
  });
}

}  // namespace

template <class T> void run(Context& ctx, const SubtreeAttention<T>& job) {
  const Index heads = job.heads, slots = job.slots;
  check_ids(ctx, job.subtrees, job.roots.total * slots, -1, job.nodes);
  each(ctx, job.roots.total * heads, [=] __device__(Index i) { job.weights[i] = job.score(i / heads, i % heads); });
  run(ctx, Softmax<T>{job.roots, heads, job.weights, job.weights});
  const RowSums<T> sums{
      job.roots, job.projected ? heads : heads * slots, job.projected ? slots : 1, job.width, job.values, job.out};
  sum_rows(ctx, sums, [=] __device__(Index, Index subtree, Index channel, Index part) {
    const Index head = job.projected ? channel : channel / slots, slot = job.projected ? part : channel % slots;
    const Index node = job.subtrees[subtree * slots + slot];
    return Term<T>{mixing_weight<T>(job, job.weights, subtree, head), node < 0 ? -1 : job.value_at(node, slot, head)};
  });
}

template <class T> void run(Context& ctx, const SubtreeAttentionBackward<T>& job) {
  check(ctx, job.roots);
  check_ids(ctx, job.subtrees, job.roots.total * job.slots, -1, job.nodes);
  const Index* root_of = segment_ids(ctx, job.roots);
  write_raw_grads(ctx, job, root_of);
  const Grouped uses = find_uses<T>(ctx, job);
  sum_terms<T>(
      ctx, uses.segments, job.heads,
      [=] __device__(Index, Index i, Index head) {
        return job.grad_raw[uses.positions[i] / job.slots * job.heads + head];
      },
      [=] __device__(Index group, Index head, T sum) { job.grad_scores[group * job.heads + head] = sum; });
  if (job.grad_values) gather_value_grads(ctx, job, root_of, uses);
}

DGLPOOL_INSTANTIATE(SubtreeAttention);
DGLPOOL_INSTANTIATE(SubtreeAttentionBackward);

}  // namespace dglpool::cuda
