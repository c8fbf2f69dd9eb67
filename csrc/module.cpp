#include <array>

#include "cpu/parallel.h"
#include "ops/aggregate.h"
#include "ops/coarsen.h"
#include "ops/compress_edges.h"
#include "ops/gate_rows.h"
#include "ops/list_subtrees.h"
#include "ops/local_attention.h"
#include "ops/neighbor_max.h"
#include "ops/normalize.h"
#include "ops/project.h"
#include "ops/sample_subtrees.h"
#include "ops/sampled_product.h"
#include "ops/segment_matmul.h"
#include "ops/segment_softmax.h"
#include "ops/segment_sum.h"
#include "ops/segment_topk.h"
#include "ops/subtree_attention.h"
#include "ops/subtree_chords.h"
#include "ops/surviving_edges.h"
#include "ops/take_rows.h"
#include "ops/unit_rows.h"
#include "python_call.h"

namespace dglpool {
namespace {

const Torch* torch = nullptr;  // Never freed: Python may be gone by the time that statics are.

template <class Argument> using FromPython = std::conditional_t<std::is_same_v<Argument, Tensor>, py::handle, Argument>;

// `names` are those of the tensor arguments, in order.
template <class Result, class... Arguments, class... Names>
void bind(py::module_& module, const char* name, Result (*op)(Context&, Arguments...), Names... names) {
  static_assert(sizeof...(Names) == (std::is_same_v<Arguments, Tensor> + ...));
  module.def(name, [op, labels = std::array{names...}](FromPython<Arguments>... arguments) {
    if (!torch) throw std::runtime_error("Import dglpool.ops, not the extension itself.");
    PythonCall call(*torch);
    auto label = labels.begin();
    const auto convert = [&](auto argument) {
      if constexpr (std::is_same_v<decltype(argument), py::handle>)
        return call.import(argument, *label++);
      else
        return argument;
    };
    const std::tuple<Context&, Arguments...> converted{call, convert(arguments)...};
    return call.result([&] {
      const py::gil_scoped_release released;
      return std::apply(op, converted);
    }());
  });
}

}  // namespace

PYBIND11_MODULE(_C, m) {
  m.def("connect", [](py::object export_tensor, py::object empty, py::object widen, py::object thread_count,
                      py::object current_stream, py::tuple dtypes) {
    torch = new Torch{export_tensor, empty, widen, thread_count, current_stream, dtypes};
  });
  m.def("use_avx2", [] { return cpu::use_avx2; });
  m.def("disable_avx2", [] { cpu::use_avx2 = false; });
  m.attr("cuda_targets") = DGLPOOL_CUDA_TARGETS;
  m.attr("max_subtree_size") = kMaxSubtreeSize;
  m.attr("max_samples") = kMaxSamples;

  bind(m, "aggregate", aggregate, "values", "indptr", "indices", "weights");
  bind(m, "aggregate_transposed", aggregate_transposed, "values", "indptr", "indices", "weights");
  bind(m, "coarsen", coarsen, "assignment_weights", "assignment_indptr", "assignment_indices", "weights", "indptr",
       "indices", "offsets", "pooled_offsets");
  bind(m, "compress_edges", compress_edges, "sources", "targets", "offsets");
  bind(m, "edge_dot", edge_dot, "by_row", "by_column", "indptr", "indices");
  bind(m, "gate_rows", gate_rows, "values", "scores", "rows");
  bind(m, "gate_rows_backward", gate_rows_backward, "grad", "values", "scores", "rows");
  bind(m, "list_subtrees", list_subtrees, "indptr", "indices");
  bind(m, "local_attention", local_attention, "scores", "indptr", "indices", "weights");
  bind(m, "local_attention_backward", local_attention_backward, "grad_log", "scores", "indptr", "indices", "weights");
  bind(m, "neighbor_max", neighbor_max, "values", "indptr", "indices");
  bind(m, "neighbor_max_backward", neighbor_max_backward, "grad", "values", "largest", "indptr", "indices");
  bind(m, "normalize", normalize, "weights", "indptr", "indices");
  bind(m, "project", project, "vectors", "values");
  bind(m, "project_backward", project_backward, "grad", "vectors", "values");
  bind(m, "sample_subtrees", sample_subtrees, "indptr", "indices", "seed", "offsets?");
  bind(m, "sampled_product", sampled_product, "left_weights", "left_indptr", "left_indices", "middle_weights",
       "middle_indptr", "middle_indices", "right_weights", "right_indptr", "right_indices", "indptr", "indices");
  bind(m, "segment_broadcast", segment_broadcast, "values", "offsets");
  bind(m, "segment_matmul", segment_matmul, "values", "matrices", "offsets");
  bind(m, "segment_outer", segment_outer, "left", "right", "offsets");
  bind(m, "segment_softmax", segment_softmax, "values", "offsets");
  bind(m, "segment_softmax_backward", segment_softmax_backward, "grad", "softmax", "offsets");
  bind(m, "segment_sum", segment_sum, "values", "offsets");
  bind(m, "segment_topk", segment_topk, "scores", "offsets", "k");
  bind(m, "subtree_attention", subtree_attention, "values", "scores", "subtrees", "offsets", "bias?", "dropout?");
  bind(m, "subtree_attention_backward", subtree_attention_backward, "values", "scores", "subtrees", "offsets", "bias?",
       "dropout?", "weights", "grad_out", "grad_weights?");
  bind(m, "subtree_chords", subtree_chords, "subtrees", "indptr", "indices");
  bind(m, "surviving_edges", surviving_edges, "sources", "targets", "offsets", "kept");
  bind(m, "take_rows", take_rows, "indptr", "indices", "rows");
  bind(m, "unit_rows", unit_rows, "values");
  bind(m, "unit_rows_backward", unit_rows_backward, "values", "grad");
}

}  // namespace dglpool
