"""Attention over each root's subtrees. csrc/ops/subtree_attention.h gives the shapes."""

from typing import Any

from torch import Tensor

from dglpool.ops._registry import Op

_INPUTS = (
    "Tensor values, Tensor scores, Tensor subtrees, Tensor offsets, Tensor? bias, Tensor? dropout, float negative_slope"
)


def _fake(values: Tensor, scores: Tensor, subtrees: Tensor, *_: Any) -> tuple[Tensor, Tensor]:
    nodes, slots, heads = scores.shape
    shape = (nodes, heads, values.shape[3]) if values.dim() == 4 else (nodes, heads, slots, values.shape[1])
    return values.new_empty(shape), values.new_empty((subtrees.shape[0], heads))


def _save(ctx: Any, output: tuple[Tensor, Tensor], *inputs: Any) -> None:
    out, weights = output
    ctx.set_materialize_grads(False)
    ctx.save_for_backward(*inputs[:-1], weights)
    ctx.negative_slope, ctx.out_shape = inputs[-1], out.shape


def _backward(ctx: Any, grad_out: Tensor | None, grad_weights: Tensor | None) -> tuple[Tensor | None, ...]:
    *inputs, weights = ctx.saved_tensors
    if grad_out is None:
        grad_out = weights.new_zeros(ctx.out_shape)
    values_need_grad, bias_needs_grad = ctx.needs_input_grad[0], ctx.needs_input_grad[4]
    grad_values, grad_scores, grad_bias = _attention_backward(
        *inputs, ctx.negative_slope, weights, grad_out, grad_weights, values_need_grad
    )
    return grad_values if values_need_grad else None, grad_scores, None, None, grad_bias if bias_needs_grad else None


def _fake_backward(values: Tensor, scores: Tensor, *rest: Any) -> tuple[Tensor, ...]:
    *_, weights, _, _, values_need_grad = rest
    return tuple(
        values.new_empty(shape) for shape in (values.shape if values_need_grad else (0,), scores.shape, weights.shape)
    )


subtree_attention = Op(f"subtree_attention({_INPUTS}) -> (Tensor, Tensor)", _fake, _save, _backward)
_attention_backward = Op(
    f"subtree_attention_backward({_INPUTS}, Tensor weights, Tensor grad_out, Tensor? grad_weights, "
    "bool values_need_grad)"
    " -> (Tensor, Tensor, Tensor)",
    _fake_backward,
)
