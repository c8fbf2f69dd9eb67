#include "ops/unit_rows.h"

#include "cpu/parallel.h"
#include "cpu/simd.h"

namespace dglpool::cpu {

template <class T> void run(Context& ctx, const UnitRows<T>& job) {
  const Index width = job.width;
  parallel_for(ctx, job.rows, job.rows * (8 + width / 3), [&](Index first, Index last) {
    for (Index row = first; row < last; ++row) {
      const T *values = job.values + row * width, *source = job.grad ? job.grad + row * width : values;
      const T squares = dot(values, values, width), scale = job.scale(squares);
      const T along = job.grad ? job.along(squares, dot(source, values, width)) : T(0);
      T* out = job.out + row * width;
#pragma omp simd
      for (Index c = 0; c < width; ++c) out[c] = scale * (source[c] - along * values[c]);
    }
  });
}

DGLPOOL_INSTANTIATE(UnitRows);

}  // namespace dglpool::cpu
