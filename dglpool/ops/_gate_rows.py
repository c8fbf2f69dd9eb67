"""``values[rows] * tanh(scores[rows])`` for distinct rows, in one pass each way."""

from dglpool.ops._registry import Op

gate_rows = Op(
    "gate_rows(Tensor values, Tensor scores, Tensor rows) -> Tensor",
    lambda values, scores, rows: values.new_empty((rows.shape[0], values.shape[1])),
    lambda ctx, output, *inputs: ctx.save_for_backward(*inputs),
    lambda ctx, grad: _gate_backward(grad, *ctx.saved_tensors),
)
_gate_backward: Op = Op(
    "gate_rows_backward(Tensor grad, Tensor values, Tensor scores, Tensor rows) -> (Tensor, Tensor)",
    lambda grad, values, scores, rows: (grad.new_empty(values.shape), grad.new_empty(scores.shape)),
)
