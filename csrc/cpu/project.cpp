#include "ops/project.h"

#include <vector>

#include "cpu/parallel.h"
#include "cpu/simd.h"

namespace dglpool::cpu {

template <class T> void run(Context& ctx, const Project<T>& shared_job) {
  parallel_for(ctx, shared_job.rows, shared_job.rows * shared_job.count * (2 + shared_job.width / 12),
               [&](Index first, Index last) {
                 const Project<T> job = shared_job;
                 for (Index row = first; row < last; ++row) {
                   for (Index v = 0; v < job.count; ++v)
                     job.out[row * job.count + v] =
                         dot(job.values + row * job.width, job.vectors + v * job.width, job.width);
                 }
               });
}

// Blocks of a fixed size keep the order of the sums the same for any number of threads.
template <class T> void run(Context& ctx, const ProjectBackward<T>& shared_job) {
  constexpr Index kBlockRows = 128;
  const Index blocks = ceil_div(shared_job.rows, kBlockRows), size = shared_job.count * shared_job.width;
  std::vector<T> partial(blocks * size);
  parallel_for(ctx, blocks, shared_job.rows * size / 4, [&](Index first, Index last) {
    const ProjectBackward<T> job = shared_job;
    const Index width = job.width, count = job.count;
    for (Index block = first; block < last; ++block) {
      const Index begin = block * kBlockRows, end = lesser(begin + kBlockRows, job.rows);
      for (Index v = 0; v < count; ++v) {
        weighted_sum(
            partial.data() + block * size + v * width, width, begin, end,
            [&](Index row) { return job.values + row * width; }, [&](Index row) { return job.grad[row * count + v]; });
      }
      for (Index row = begin; job.grad_values && row < end; ++row) {
        weighted_sum(
            job.grad_values + row * width, width, 0, count, [&](Index v) { return job.vectors + v * width; },
            [&](Index v) { return job.grad[row * count + v]; });
      }
    }
  });
  weighted_sum(
      shared_job.grad_vectors, size, 0, blocks, [&](Index block) { return partial.data() + block * size; },
      [](Index) { return T(1); });
}

DGLPOOL_INSTANTIATE(Project);
DGLPOOL_INSTANTIATE(ProjectBackward);

}  // namespace dglpool::cpu
