// A small dense product for one graph's block, since the extension links no BLAS.
#pragma once

#include <algorithm>

#include "cpu/simd.h"

namespace dglpool::cpu {

// The right factor is stored as panels: (panels, depth, kPanel), zero beyond its last column.
template <class T> constexpr Index kPanel = 2 * kLanes<T>;
template <class T> Index padded_width(Index width) { return ceil_div(width, kPanel<T>) * kPanel<T>; }
template <class T> Index panel_position(Index row, Index column, Index depth) {
  const uint64_t at = column;
  return (at / kPanel<T> * depth + row) * kPanel<T> + at % kPanel<T>;
}

template <class T> struct Strided {
  const T* data;
  Index row_stride, column_stride;

  const T* at(Index row, Index column) const { return data + row * row_stride + column * column_stride; }
};

template <class T> void pack_panels(Strided<T> matrix, Index depth, Index width, T* panels) {
  for (Index first = 0; first < width; first += kPanel<T>) {
    const Index columns = lesser(kPanel<T>, width - first);
    for (Index row = 0; row < depth; ++row, panels += kPanel<T>) {
      if (columns == kPanel<T> && matrix.column_stride == 1) {
        memcpy(panels, matrix.at(row, first), sizeof(T) * kPanel<T>);
      } else {
        for (Index c = 0; c < kPanel<T>; ++c) panels[c] = c < columns ? *matrix.at(row, first + c) : T(0);
      }
    }
  }
}

template <int kRows, class T>
void multiply_tile(Strided<T> left, const T* panel, Index depth, T* out, Index out_stride, Index columns,
                   bool accumulate) {
  Vector<T> low[kRows] = {}, high[kRows] = {};
  for (Index k = 0; k < depth; ++k, panel += kPanel<T>) {
    const Vector<T> right_low = load(panel), right_high = load(panel + kLanes<T>);
#pragma GCC unroll 6
    for (int row = 0; row < kRows; ++row) {
      const T factor = *left.at(row, k);
      low[row] += factor * right_low;
      high[row] += factor * right_high;
    }
  }
#pragma GCC unroll 6
  for (int row = 0; row < kRows; ++row, out += out_stride) {
    if (columns == kPanel<T>) {
      store(out, accumulate ? low[row] + load(out) : low[row]);
      store(out + kLanes<T>, accumulate ? high[row] + load(out + kLanes<T>) : high[row]);
    } else {
      T sums[kPanel<T>];
      store(sums, low[row]);
      store(sums + kLanes<T>, high[row]);
      for (Index c = 0; c < columns; ++c) out[c] = accumulate ? out[c] + sums[c] : sums[c];
    }
  }
}

// out (height, width) = left (height, depth) times the panels, added to what is there if `accumulate`.
template <class T>
void multiply(Strided<T> left, const T* panels, Index height, Index depth, Index width, T* out, Index out_stride,
              bool accumulate = false) {
  constexpr Index kDepthBlock = 256;  // This much of a panel stays in the L1 cache.
  for (Index k = 0; k == 0 || k < depth; k += kDepthBlock, accumulate = true) {
    const Index steps = lesser(kDepthBlock, depth - k);
    for (Index column = 0; column < width; column += kPanel<T>) {
      const T* panel = panels + panel_position<T>(k, column, depth);
      Index row = 0;
      const auto tiles = [&](auto rows) {
        for (; row + rows <= height; row += rows) {
          multiply_tile<rows>(Strided<T>{left.at(row, k), left.row_stride, left.column_stride}, panel, steps,
                              out + row * out_stride + column, out_stride, lesser(kPanel<T>, width - column),
                              accumulate);
        }
      };
      tiles(std::integral_constant<int, 6>{});
      tiles(std::integral_constant<int, 4>{});
      tiles(std::integral_constant<int, 1>{});
    }
  }
}

}  // namespace dglpool::cpu
