"""The sum or mean of each segment's rows, and the broadcast that is its adjoint."""

from typing import Any

from torch import Tensor

from dglpool.ops._registry import Op


def _save(ctx: Any, output: Tensor, values: Tensor, offsets: Tensor, *options: Any) -> None:
    ctx.save_for_backward(offsets)
    ctx.num_rows, ctx.mean = values.shape[0], options[-1]


segment_sum: Op = Op(
    "segment_sum(Tensor values, Tensor offsets, bool mean) -> Tensor",
    lambda values, offsets, mean: values.new_empty((offsets.shape[0] - 1, *values.shape[1:])),
    _save,
    lambda ctx, grad: (segment_broadcast(grad, *ctx.saved_tensors, ctx.num_rows, ctx.mean),),
    differentiable=True,
)
segment_broadcast: Op = Op(
    "segment_broadcast(Tensor values, Tensor offsets, SymInt num_rows, bool mean) -> Tensor",
    lambda values, offsets, num_rows, mean: values.new_empty((num_rows, *values.shape[1:])),
    _save,
    lambda ctx, grad: (segment_sum(grad, *ctx.saved_tensors, ctx.mean),),
    differentiable=True,
)
