// Both directions may write over their first input.
#include "cuda/checks.cuh"
#include "cuda/log_sum.cuh"
#include "cuda/reduce.cuh"
#include "ops/segment_softmax.h"

namespace dglpool::cuda {
namespace {

template <class T> struct SoftmaxColumns : Summing<LogSum<T>> {
  static constexpr bool kEachItem = true;
  Softmax<T> job;

  __device__ LogSum<T> start() const { return LogSum<T>::empty(); }
  __device__ void add(LogSum<T>& sum, Index, Index row, Index column) const {
    const T value = job.values[row * job.width + column];
    sum += LogSum<T>{value, value == -infinity<T>() ? T(0) : 1 + (value - value)};  // +inf gives NaN, as in torch.
  }
  __device__ void finish(const LogSum<T>& sum, Index, Index row, Index column) const {
    const Index at = row * job.width + column;
    job.out[at] = T(exp(job.values[at] - softmax_shift(sum.largest))) * reciprocal_or_zero(sum.total);
  }
};

template <class T> struct SoftmaxGradColumns : Summing<T> {
  static constexpr bool kEachItem = true;
  SoftmaxBackward<T> job;

  __device__ void add(T& mean, Index, Index row, Index column) const {
    mean += job.grad[row * job.width + column] * job.softmax[row * job.width + column];
  }
  __device__ void finish(T mean, Index, Index row, Index column) const {
    const Index at = row * job.width + column;
    job.out[at] = job.softmax[at] * (job.grad[at] - mean);
  }
};

}  // namespace

template <class T> void run(Context& ctx, const Softmax<T>& job) {
  check(ctx, job.segments);
  reduce(ctx, job.segments, job.width, SoftmaxColumns<T>{{}, job});
}

template <class T> void run(Context& ctx, const SoftmaxBackward<T>& job) {
  check(ctx, job.segments);
  reduce(ctx, job.segments, job.width, SoftmaxGradColumns<T>{{}, job});
}

DGLPOOL_INSTANTIATE(Softmax);
DGLPOOL_INSTANTIATE(SoftmaxBackward);

}  // namespace dglpool::cuda
