"""``S A S.T`` for a block-diagonal sparse assignment and adjacency, as weights, indptr and indices."""

from typing import Any

from torch import Tensor

from dglpool.ops._pattern import transpose
from dglpool.ops._registry import Op, dynamic_size, new_ids
from dglpool.ops._sampled_product import sampled_product


def _fake(weights: Tensor, indptr: Tensor, *_: Any) -> tuple[Tensor, Tensor, Tensor]:
    entries = dynamic_size()
    return weights.new_empty(entries), new_ids(indptr, indptr.shape[0]), new_ids(indptr, entries)


def _backward(ctx: Any, grad_weights: Tensor, *_: Tensor) -> tuple[Tensor | None, ...]:
    saved = ctx.saved_tensors
    assignment, adjacency, grad = saved[:3], saved[3:6], (grad_weights, *saved[6:])
    nodes, clusters = adjacency[1].shape[0] - 1, assignment[1].shape[0] - 1
    grad_assignment = grad_adjacency = None
    if ctx.needs_input_grad[0]:  # G S A.T + G.T S A
        grad_assignment = sampled_product(*grad, *assignment, *adjacency, *assignment[1:], nodes) + sampled_product(
            *transpose(grad, clusters), *assignment, *transpose(adjacency, nodes), *assignment[1:], nodes
        )
    if ctx.needs_input_grad[3]:  # S.T G S
        members = transpose(assignment, nodes)
        grad_adjacency = sampled_product(*members, *grad, *members, *adjacency[1:], clusters)
    return grad_assignment, None, None, grad_adjacency


coarsen = Op(
    "coarsen(Tensor assignment_weights, Tensor assignment_indptr, Tensor assignment_indices, Tensor weights,"
    " Tensor indptr, Tensor indices, Tensor offsets, Tensor pooled_offsets, bool symmetric) -> (Tensor, Tensor, "
    "Tensor)",
    _fake,
    lambda ctx, output, *inputs: ctx.save_for_backward(*inputs[:6], *output[1:]),
    _backward,
)
