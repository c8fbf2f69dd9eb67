#include "ops/take_rows.h"

#include <numeric>
#include <vector>

#include "cpu/checks.h"
#include "cpu/parallel.h"

namespace dglpool::cpu {

void run(Context& ctx, const TakeRows& job) {
  const Pattern pattern = job.pattern;
  const Segments rows = pattern.rows;
  check(ctx, pattern);
  check_ids(ctx, job.rows, job.count, 0, rows.count, "rows");
  const std::vector<Index> renumbered =
      job.induced ? places_of(ctx, job.rows, job.count, rows.count) : std::vector<Index>();

  job.indptr[0] = 0;
  parallel_for(ctx, job.count, job.induced ? rows.total + 4 * job.count : 0, [&](Index first, Index last) {
    for (Index i = first; i < last; ++i) {
      const Index begin = rows.begin(job.rows[i]), end = rows.end(job.rows[i]);
      Index length = end - begin;
      for (Index entry = begin; job.induced && entry < end; ++entry) length -= renumbered[pattern.columns[entry]] < 0;
      job.indptr[i + 1] = length;
    }
  });
  std::partial_sum(job.indptr, job.indptr + job.count + 1, job.indptr);

  const Index total = job.indptr[job.count];
  Index* indices = (*job.indices = ctx.empty(DType::kInt64, {total})).data<Index>();
  Index* entries = (*job.entries = ctx.empty(DType::kInt64, {total})).data<Index>();
  parallel_for(ctx, job.count, total + 8 * job.count, [&](Index first, Index last) {
    for (Index i = first; i < last; ++i) {
      Index entry = rows.begin(job.rows[i]), at = job.indptr[i];
      const Index end = job.indptr[i + 1];
      if (job.induced) {
        for (; at < end; at += indices[at] >= 0) {
          indices[at] = renumbered[pattern.columns[entry]];
          entries[at] = entry++;
        }
      } else {
        memcpy(indices + at, pattern.columns + entry, sizeof(Index) * (end - at));
        std::iota(entries + at, entries + end, entry);
      }
    }
  });
}

}  // namespace dglpool::cpu
