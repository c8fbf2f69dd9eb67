// A contiguous array that torch owns.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "common/error.h"
#include "common/portable.h"

namespace dglpool {

enum class DType { kFloat32, kFloat64, kInt64, kByte };

template <class T>
constexpr DType kDTypeOf = std::is_same_v<T, float>    ? DType::kFloat32
                           : std::is_same_v<T, double> ? DType::kFloat64
                           : std::is_same_v<T, Index>  ? DType::kInt64
                                                       : DType::kByte;

struct Shape {
  static constexpr int kMaxDims = 8;
  int ndim = 0;
  Index sizes[kMaxDims] = {};

  Shape() = default;
  Shape(std::initializer_list<Index> list) {
    for (Index size : list) sizes[ndim++] = size;
  }
  Index operator[](int dim) const { return sizes[dim]; }
  Index product_from(int first_dim) const {
    Index product = 1;
    for (int dim = first_dim; dim < ndim; ++dim) product *= sizes[dim];
    return product;
  }
  Shape with_rows(Index rows) const {
    Shape shape = *this;
    shape.sizes[0] = rows;
    return shape;
  }
  bool operator==(const Shape& other) const {
    return ndim == other.ndim && memcmp(sizes, other.sizes, sizeof(sizes)) == 0;
  }
};

inline std::ostream& operator<<(std::ostream& out, const Shape& shape) {
  out << '(';
  for (int dim = 0; dim < shape.ndim; ++dim) out << (dim ? ", " : "") << shape[dim];
  return out << (shape.ndim == 1 ? ",)" : ")");
}

struct Tensor {
  void* address = nullptr;
  DType dtype = DType::kByte;
  Shape shape;
  const char* name = "a result";  // The argument's name, for errors.
  int handle = -1;                // Which Python object this is; -1 for an absent argument.

  explicit operator bool() const { return handle >= 0; }
  Index numel() const { return shape.product_from(0); }
  Index width() const { return shape.product_from(1); }
  Index rows() const {
    require(shape.ndim >= 1, name, " must have at least one dimension, but it is a scalar.");
    return shape[0];
  }
  Index length() const { return with_ndim(1).shape[0]; }

  const Tensor& with_ndim(int ndim) const {
    require(shape.ndim == ndim, name, " must have ", ndim, " dimension(s), but its shape is ", shape, ".");
    return *this;
  }
  const Tensor& with_shape(const Shape& expected) const {
    require(!*this || shape == expected, name, " must have shape ", expected, ", but has ", shape, ".");
    return *this;
  }

  // Null for an absent argument.
  template <class T> T* data() const {
    require(!*this || dtype == kDTypeOf<T>, name,
            std::is_same_v<T, Index> ? " must hold int32 or int64 values."
                                     : " must hold floats, and float64 cannot be mixed with narrower floats.");
    return static_cast<T*>(address);
  }
};

}  // namespace dglpool
