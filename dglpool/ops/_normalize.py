"""``A D^-1`` by column sums, or ``D^-1/2 A D^-1/2`` by row sums, with each column's factor."""

from typing import Any

import torch
from torch import Tensor

from dglpool.ops._aggregate import aggregate_transposed
from dglpool.ops._pattern import row_ids
from dglpool.ops._registry import Op
from dglpool.ops._segment_sum import segment_sum


def _save(
    ctx: Any, output: tuple[Tensor, Tensor], weights: Tensor, indptr: Tensor, indices: Tensor, *options: Any
) -> None:
    ctx.mark_non_differentiable(output[1])
    ctx.save_for_backward(*output, indptr, indices)
    ctx.both_sides = options[-1]


def _backward(ctx: Any, grad: Tensor, _: Tensor) -> tuple[Tensor]:
    scaled, factors, indptr, indices = ctx.saved_tensors
    grad_log = grad * scaled
    ones = torch.ones_like(indptr[1:], dtype=grad.dtype)
    by_column = aggregate_transposed(ones, indptr, indices, grad_log, factors.shape[0])
    if not ctx.both_sides:
        return (factors[indices] * (grad - by_column[indices]),)
    rows = row_ids(indptr, indices.shape[0])
    by_node = (by_column + segment_sum(grad_log, indptr, False)) * factors / 2
    return (factors[rows] * (grad * factors[indices] - by_node[rows]),)


normalize = Op(
    "normalize(Tensor weights, Tensor indptr, Tensor indices, SymInt num_columns, bool both_sides) -> (Tensor, Tensor)",
    lambda weights, indptr, indices, num_columns, _: (weights.new_empty(weights.shape), weights.new_empty(num_columns)),
    _save,
    _backward,
)
