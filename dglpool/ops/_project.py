"""``values @ vectors.T`` for one or a few vectors, with the same arithmetic for every row."""

from typing import Any

import torch
from torch import Tensor

from dglpool.ops._registry import Op


def _backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor | None]:
    vectors, values = ctx.saved_tensors
    if torch.is_grad_enabled():
        grad, rows = grad.reshape(values.shape[0], vectors.shape[:-1].numel()), torch.atleast_2d(vectors)
        return (grad.T @ values.to(grad.dtype)).view_as(vectors), grad @ rows
    grad_values, grad_vectors = _project_backward(grad, vectors, values, ctx.needs_input_grad[1])
    return grad_vectors, grad_values if ctx.needs_input_grad[1] else None


project = Op(
    "project(Tensor vectors, Tensor values) -> Tensor",
    lambda vectors, values: vectors.new_empty((values.shape[0], *vectors.shape[:-1])),
    lambda ctx, output, *inputs: ctx.save_for_backward(*inputs),
    _backward,
    differentiable=True,
)
_project_backward = Op(
    "project_backward(Tensor grad, Tensor vectors, Tensor values, bool values_need_grad) -> (Tensor, Tensor)",
    lambda grad, vectors, values, wanted: (
        grad.new_empty(values.shape if wanted else (0,)),
        grad.new_empty(vectors.shape),
    ),
)
