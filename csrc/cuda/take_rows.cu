#include "cuda/checks.cuh"
#include "cuda/groups.cuh"
#include "cuda/sorting.cuh"
#include "ops/take_rows.h"

namespace dglpool::cuda {
namespace {

// Without `entries` it counts each row's surviving entries into indptr, and with them it writes those entries.
// Without `renumbered` every entry survives as it is.
__global__ void __launch_bounds__(kBlockSize)
    take_entries(TakeRows job, const Index* renumbered, Index* indices, Index* entries) {
  const Segments rows = job.pattern.rows;
  const auto column_of = [&](Index entry) {
    return renumbered ? renumbered[job.pattern.columns[entry]] : job.pattern.columns[entry];
  };
  for_each_segment(
      blockIdx.x, job.count, [&](Index i) { return rows.length(job.rows[i]) <= kWarpScanLimit; },
      [&](auto group, Index i) {
        const Index length = scan_range<Index>(
            group, rows.begin(job.rows[i]), rows.end(job.rows[i]), [&](Index entry) { return column_of(entry) >= 0; },
            [&](Index entry, Index survives, Index before) {
              if (!entries || !survives) return;
              indices[job.indptr[i] + before] = column_of(entry);
              entries[job.indptr[i] + before] = entry;
            });
        if (!entries && group.rank() == 0) job.indptr[i] = length;
      });
}

}  // namespace

void run(Context& ctx, const TakeRows& job) {
  check(ctx, job.pattern);
  check_ids(ctx, job.rows, job.count, 0, job.pattern.rows.count);
  const Index* renumbered = job.induced ? places_of(ctx, job.rows, job.count, job.pattern.rows.count) : nullptr;
  launch(ctx, take_entries, blocks_for_segments(job.count), job, renumbered, nullptr, nullptr);
  lengths_to_offsets(ctx, job.indptr, job.count);
  const Index total = read(ctx, job.indptr + job.count)[0];
  Index* indices = (*job.indices = ctx.empty(DType::kInt64, {total})).data<Index>();
  Index* entries = (*job.entries = ctx.empty(DType::kInt64, {total})).data<Index>();
  if (total) launch(ctx, take_entries, blocks_for_segments(job.count), job, renumbered, indices, entries);
}

}  // namespace dglpool::cuda
