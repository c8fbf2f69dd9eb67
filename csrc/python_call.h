// One call from Python: torch tensors in and out through DLPack, with no link to libtorch.
#pragma once

#include <pybind11/pybind11.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "common/context.h"

namespace dglpool {

namespace py = pybind11;

// What the extension needs of torch. dglpool/ops/_native.py supplies it.
struct Torch {
  py::object export_tensor, empty, widen, thread_count, current_stream;
  py::tuple dtypes;  // In the order of DType.
  py::tuple empty_keywords = py::make_tuple("dtype", "device");
  py::str device_name = "device";
};

// The layout of DLPack's DLTensor, which is what a capsule named "dltensor" starts with.
struct ExportedTensor {
  static constexpr int kCpu = 1, kCuda = 2, kPinnedHost = 3;
  static constexpr int kInt = 0, kFloat = 2;

  char* data;
  int32_t device_type, device_id, ndim;
  uint8_t type_code, bits;
  uint16_t lanes;
  const int64_t *shape, *strides;
  uint64_t byte_offset;

  bool is_float() const { return type_code == kFloat && bits >= 32; }
  bool has_kernel_type() const { return is_float() || (type_code == kInt && bits == 64); }
  bool is_contiguous() const {
    int64_t expected = 1;
    for (int dim = ndim - 1; strides && dim >= 0; expected *= shape[dim--]) {
      if (shape[dim] > 1 && strides[dim] != expected) return false;
    }
    return true;
  }
};

// Filling a large fresh array costs more in page faults than in arithmetic. NumPy gives its arrays the same advice.
inline void ask_for_huge_pages([[maybe_unused]] char* address, [[maybe_unused]] Index bytes) {
#ifdef MADV_HUGEPAGE
  constexpr Index kLeastBytes = Index{1} << 22, kPage = 4096;
  const Index skipped = -uintptr_t(address) % kPage;
  if (bytes >= kLeastBytes) madvise(address + skipped, (bytes - skipped) / kPage * kPage, MADV_HUGEPAGE);
#endif
}

class PythonCall final : public Context {
 public:
  explicit PythonCall(const Torch& torch) : torch_(torch) { objects_.reserve(16); }

  // A name that ends in "?" may be None.
  Tensor import(py::handle object, const char* name) {
    if (object.is_none() && name[strlen(name) - 1] == '?') return {};
    py::object tensor = py::reinterpret_borrow<py::object>(object), capsule = torch_.export_tensor(tensor);
    const ExportedTensor* view = view_of(capsule);
    place_on(*view, tensor, name);
    const bool was_wide = view->is_float();
    if (!view->has_kernel_type() || !view->is_contiguous()) {
      tensor = torch_.widen(tensor, name);
      view = view_of(capsule = torch_.export_tensor(tensor));
    }
    if (view->is_float() && !std::exchange(has_float_, true) && !was_wide) narrow_dtype_ = object.attr("dtype");
    require(view->ndim <= Shape::kMaxDims, name, " has more than ", Shape::kMaxDims,
            " dimensions. Flatten the trailing ones.");
    Shape shape;
    shape.ndim = view->ndim;
    std::copy_n(view->shape, view->ndim, shape.sizes);
    require(view->data || shape.product_from(0) == 0, name, " has no storage.");
    const DType dtype = !view->is_float() ? DType::kInt64 : view->bits == 32 ? DType::kFloat32 : DType::kFloat64;
    return {view->data + view->byte_offset, dtype, shape, name, keep(std::move(tensor))};
  }

  Tensor empty(DType dtype, const Shape& shape) override {
    const py::gil_scoped_acquire gil;
    py::tuple sizes(shape.ndim);
    for (int dim = 0; dim < shape.ndim; ++dim) sizes[dim] = shape[dim];
    PyObject* arguments[] = {sizes.ptr(), PyTuple_GET_ITEM(torch_.dtypes.ptr(), int(dtype)), device_.ptr()};
    auto tensor = py::reinterpret_steal<py::object>(
        PyObject_Vectorcall(torch_.empty.ptr(), arguments, 1, torch_.empty_keywords.ptr()));
    if (!tensor) throw py::error_already_set();
    const py::object capsule = torch_.export_tensor(tensor);
    char* address = view_of(capsule)->data + view_of(capsule)->byte_offset;
    if (cuda_device < 0) ask_for_huge_pages(address, shape.product_from(0) * view_of(capsule)->bits / 8);
    return {address, dtype, shape, "a result", keep(std::move(tensor))};
  }

  // Float results take the type of the first float argument.
  py::object result(const Tensor& tensor) const {
    const py::object& object = objects_[tensor.handle];
    return narrow_dtype_ && tensor.dtype == DType::kFloat32 ? object.attr("to")(narrow_dtype_) : object;
  }
  py::object result(bool flag) const { return py::bool_(flag); }
  template <class... Parts> py::object result(const std::tuple<Parts...>& parts) const {
    return std::apply([&](const auto&... part) { return py::make_tuple(result(part)...); }, parts);
  }

 private:
  static const ExportedTensor* view_of(const py::object& capsule) {
    const void* view = PyCapsule_GetPointer(capsule.ptr(), "dltensor");
    if (!view) throw py::error_already_set();
    return static_cast<const ExportedTensor*>(view);
  }

  int keep(py::object tensor) {
    objects_.push_back(std::move(tensor));
    return int(objects_.size()) - 1;
  }

  void place_on(const ExportedTensor& view, const py::object& tensor, const char* name) {
    const bool on_cuda = view.device_type == ExportedTensor::kCuda;
    require(on_cuda || view.device_type == ExportedTensor::kCpu || view.device_type == ExportedTensor::kPinnedHost,
            name, " must be on the CPU or a CUDA device.");
    const int device = on_cuda ? view.device_id : -1;
    if (device_)
      return require(device == cuda_device, name, " is not on the same device as ", first_name_,
                     ". Move it with .to().");
    device_ = tensor.attr(torch_.device_name);
    first_name_ = name;
    cuda_device = device;
    if (on_cuda) {
      stream = reinterpret_cast<void*>(torch_.current_stream(device).cast<uintptr_t>());
    } else {
      threads = torch_.thread_count().cast<int>();
    }
  }

  const Torch& torch_;
  std::vector<py::object> objects_;
  py::object device_, narrow_dtype_;
  const char* first_name_ = nullptr;
  bool has_float_ = false;
};

}  // namespace dglpool
