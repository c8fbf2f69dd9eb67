"""Dense products segment by segment: ``left.T @ right`` of each, and each one's rows times a matrix of its own."""

from typing import Any

from torch import Tensor

from dglpool.ops._registry import Op


def _outer_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    left, right, offsets = ctx.saved_tensors
    return (
        segment_matmul(right, grad, offsets, True) if ctx.needs_input_grad[0] else None,
        segment_matmul(left, grad, offsets, False) if ctx.needs_input_grad[1] else None,
    )


def _save_matmul(ctx: Any, output: Tensor, values: Tensor, matrices: Tensor, offsets: Tensor, transposed: bool) -> None:
    ctx.save_for_backward(values, matrices, offsets)
    ctx.transposed = transposed


def _matmul_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    values, matrices, offsets = ctx.saved_tensors
    factors = (grad, values) if ctx.transposed else (values, grad)
    return (
        segment_matmul(grad, matrices, offsets, not ctx.transposed) if ctx.needs_input_grad[0] else None,
        segment_outer(*factors, offsets) if ctx.needs_input_grad[1] else None,
    )


segment_outer = Op(
    "segment_outer(Tensor left, Tensor right, Tensor offsets) -> Tensor",
    lambda left, right, offsets: left.new_empty((offsets.shape[0] - 1, left.shape[1], right.shape[1])),
    lambda ctx, output, *inputs: ctx.save_for_backward(*inputs),
    _outer_backward,
    differentiable=True,
)
segment_matmul = Op(
    "segment_matmul(Tensor values, Tensor matrices, Tensor offsets, bool transposed) -> Tensor",
    lambda values, matrices, offsets, transposed: values.new_empty(
        (values.shape[0], matrices.shape[1 if transposed else 2])
    ),
    _save_matmul,
    _matmul_backward,
    differentiable=True,
)
