"""AttPool's local attention and, for ranking, its logarithm."""

from typing import Any

import torch
from torch import Tensor

from dglpool.ops._pattern import row_ids
from dglpool.ops._registry import Op
from dglpool.ops._segment_sum import segment_sum

# An edge of weight 0 from a node with a far higher score has a derivative that would overflow.
_LARGEST_EXPONENT = 60.0


def _two_like(scores: Tensor, *_: Any) -> tuple[Tensor, Tensor]:
    return scores.new_empty(scores.shape), scores.new_empty(scores.shape)


def _save(ctx: Any, output: tuple[Tensor, Tensor], *inputs: Any) -> None:
    attention, log_attention = output
    *tensors, ctx.scale_by_degree, ctx.symmetric = inputs
    ctx.mark_non_differentiable(log_attention)
    ctx.save_for_backward(attention, *tensors)


def _backward(ctx: Any, grad: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
    attention, scores, indptr, indices, weights = ctx.saved_tensors
    grad_log = grad * attention
    grad_scores, log_totals = _attention_backward(grad_log, scores, indptr, indices, weights, ctx.symmetric)
    if not ctx.needs_input_grad[3]:
        return (grad_scores,)
    rows = row_ids(indptr, indices.shape[0])
    slopes = -(scores[indices] - log_totals[rows]).clamp(max=_LARGEST_EXPONENT).exp()
    if ctx.scale_by_degree:
        slopes = slopes + 1 / segment_sum(weights, indptr, False)[rows] + torch.where(rows == indices, 1 / weights, 0)
    return grad_scores, None, None, torch.where(grad_log[rows] == 0, 0, grad_log[rows] * slopes)


local_attention = Op(
    "local_attention(Tensor scores, Tensor indptr, Tensor indices, Tensor weights, bool scale_by_degree, "
    "bool symmetric)"
    " -> (Tensor, Tensor)",
    _two_like,
    _save,
    _backward,
)
_attention_backward = Op(
    "local_attention_backward(Tensor grad_log, Tensor scores, Tensor indptr, Tensor indices, Tensor weights,"
    " bool symmetric) -> (Tensor, Tensor)",
    _two_like,
)
