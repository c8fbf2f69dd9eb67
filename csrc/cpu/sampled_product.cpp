#include "cpu/sampled_product.h"

#include <vector>

#include "cpu/checks.h"
#include "cpu/parallel.h"

namespace dglpool::cpu {

template <class T> void run(Context& ctx, const SampledProduct<T>& job) {
  for (const Pattern& pattern : {Pattern(job.left), Pattern(job.middle), Pattern(job.right), job.wanted})
    check(ctx, pattern);
  const Index span = job.middle.num_columns;
  parallel_pieces(ctx, job.wanted.rows.count, 4 * ctx.threads, 10 * (job.left.rows.total + job.wanted.rows.total),
                  [&](Index first, Index last) {
                    std::vector<T> partial(span);
                    for (Index row = first; row < last; ++row) sampled_product_row(job, row, partial.data(), 0, span);
                  });
}

DGLPOOL_INSTANTIATE(SampledProduct);

}  // namespace dglpool::cpu
