#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "cuda/sorting.cuh"

namespace dglpool::cuda {
namespace {

// CUB is called twice: without storage it only says how much it needs.
template <class Call> void with_storage(Context& ctx, const Call& call) {
  size_t bytes = 0;
  succeed(call(nullptr, bytes, OnStream(ctx)));
  void* storage = ctx.scratch<char>(Index(bytes) + 1);
  succeed(call(storage, bytes, OnStream(ctx)));
}

}  // namespace

void lengths_to_offsets(Context& ctx, Index* offsets, Index count) {
  const int items = checked_items(count + 1);
  succeed(cudaMemsetAsync(offsets + count, 0, sizeof(Index), OnStream(ctx)));
  with_storage(ctx, [&](void* storage, size_t& bytes, cudaStream_t stream) {
    return cub::DeviceScan::ExclusiveSum(storage, bytes, offsets, offsets, items, stream);
  });
}

Sorted sort_pairs(Context& ctx, const uint64_t* keys, const Index* values, Index count, int bits) {
  const int items = checked_items(count);
  if (items == 0) return {keys, values};
  uint64_t* sorted_keys = ctx.scratch<uint64_t>(count);
  Index* sorted_values = ctx.scratch<Index>(count);
  with_storage(ctx, [&](void* storage, size_t& bytes, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, sorted_keys, values, sorted_values, items, 0, bits,
                                           stream);
  });
  return {sorted_keys, sorted_values};
}

Grouped group_by_key(Context& ctx, const Index* keys, Index count, Index groups) {
  Index *positions = ctx.scratch<Index>(count), *offsets = ctx.scratch<Index>(groups + 1);
  each(ctx, count, [=] __device__(Index i) { positions[i] = i; });
  const Sorted sorted = sort_pairs(ctx, reinterpret_cast<const uint64_t*>(keys), positions, count, bits_for(groups));
  each(ctx, groups + 1, [=] __device__(Index group) {
    offsets[group] = group ? count_up_to(sorted.keys, count, uint64_t(group - 1)) : 0;
  });
  return {{offsets, groups, count, "groups"}, sorted.values};
}

const Index* segment_ids(Context& ctx, const Segments& segments) {
  Index* ids = ctx.scratch<Index>(segments.total);
  each(ctx, segments.total, [=] __device__(Index item) { ids[item] = segments.containing(item); });
  return ids;
}

Transposed transpose(Context& ctx, const Pattern& pattern) {
  const Grouped grouped = group_by_key(ctx, pattern.columns, pattern.rows.total, pattern.num_columns);
  Index* rows = ctx.scratch<Index>(pattern.rows.total);
  each(ctx, pattern.rows.total, [=] __device__(Index i) { rows[i] = pattern.rows.containing(grouped.positions[i]); });
  return {{grouped.segments, rows, pattern.rows.count}, grouped.positions};
}

}  // namespace dglpool::cuda
