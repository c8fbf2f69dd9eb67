"""A sparse matrix times dense rows, with its two adjoints. Each one's derivatives are the other two."""

from typing import Any

from torch import Tensor

from dglpool.ops._registry import Op


def adjoint(
    values: Tensor, indptr: Tensor, indices: Tensor, weights: Tensor, num_columns: int, symmetric: bool
) -> Tensor:
    """The transpose times ``values``. A symmetric matrix gathers, which is faster than a scatter."""
    if symmetric and not weights.requires_grad:
        return aggregate(values, indptr, indices, weights, True)
    return aggregate_transposed(values, indptr, indices, weights, num_columns)


def _save(
    ctx: Any, output: Tensor, values: Tensor, indptr: Tensor, indices: Tensor, weights: Tensor, option: Any
) -> None:
    ctx.save_for_backward(values if ctx.needs_input_grad[3] else None, indptr, indices, weights)
    ctx.num_rows, ctx.symmetric = values.shape[0], option is True


def _backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    values, indptr, indices, weights = ctx.saved_tensors
    grad_values = (
        adjoint(grad, indptr, indices, weights, ctx.num_rows, ctx.symmetric) if ctx.needs_input_grad[0] else None
    )
    return grad_values, None, None, None if values is None else edge_dot(grad, values, indptr, indices)


def _transposed_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    values, indptr, indices, weights = ctx.saved_tensors
    grad_values = aggregate(grad, indptr, indices, weights, False) if ctx.needs_input_grad[0] else None
    return grad_values, None, None, None if values is None else edge_dot(values, grad, indptr, indices)


def _edge_dot_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    by_row, by_column, indptr, indices = ctx.saved_tensors
    return (
        aggregate(by_column, indptr, indices, grad, False) if ctx.needs_input_grad[0] else None,
        aggregate_transposed(by_row, indptr, indices, grad, by_column.shape[0]) if ctx.needs_input_grad[1] else None,
    )


aggregate = Op(
    "aggregate(Tensor values, Tensor indptr, Tensor indices, Tensor weights, bool symmetric) -> Tensor",
    lambda values, indptr, *_: values.new_empty((indptr.shape[0] - 1, *values.shape[1:])),
    _save,
    _backward,
    differentiable=True,
)
aggregate_transposed = Op(
    "aggregate_transposed(Tensor values, Tensor indptr, Tensor indices, Tensor weights, SymInt num_columns) -> Tensor",
    lambda values, indptr, indices, weights, num_columns: values.new_empty((num_columns, *values.shape[1:])),
    _save,
    _transposed_backward,
    differentiable=True,
)
edge_dot = Op(
    "edge_dot(Tensor by_row, Tensor by_column, Tensor indptr, Tensor indices) -> Tensor",
    lambda by_row, by_column, indptr, indices: by_row.new_empty(indices.shape),
    lambda ctx, output, *inputs: ctx.save_for_backward(*inputs),
    _edge_dot_backward,
    differentiable=True,
)
