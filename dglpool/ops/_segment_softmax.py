from typing import Any

import torch
from torch import Tensor

from dglpool.ops._arguments import require_tensors
from dglpool.ops._registry import Op
from dglpool.ops._segment_sum import segment_broadcast, segment_sum


def segment_softmax(values: Tensor, offsets: Tensor) -> Tensor:
    """Softmax over the rows of each segment.

    Parameters
    ----------
    values : Tensor
        Floats of shape ``(N, *)``. Each trailing position is treated on its own.
    offsets : Tensor
        ``(B + 1,)`` integers from 0 to ``N``. Segment ``b`` is ``values[offsets[b]:offsets[b + 1]]``, and may be empty.

    Returns
    -------
    Tensor
        The shape and type of ``values``. A segment that is all ``-inf`` gives zeros.

    Examples
    --------
    >>> segment_softmax(torch.tensor([1000.0, 1000.0, 3.0]), torch.tensor([0, 2, 3]))
    tensor([0.5000, 0.5000, 1.0000])
    """
    require_tensors(values=values, offsets=offsets)
    return _softmax(values, offsets)


def _backward(ctx: Any, grad: Tensor) -> tuple[Tensor]:
    softmax, offsets = ctx.saved_tensors
    if not torch.is_grad_enabled():
        return (_softmax_backward(grad, softmax, offsets),)
    means = segment_sum(grad * softmax, offsets, False)
    return (softmax * (grad - segment_broadcast(means, offsets, grad.shape[0], False)),)


_softmax = Op(
    "segment_softmax(Tensor values, Tensor offsets) -> Tensor",
    lambda values, offsets: values.new_empty(values.shape),
    lambda ctx, softmax, values, offsets: ctx.save_for_backward(softmax, offsets),
    _backward,
    differentiable=True,
)
_softmax_backward = Op(
    "segment_softmax_backward(Tensor grad, Tensor softmax, Tensor offsets) -> Tensor",
    lambda grad, softmax, offsets: grad.new_empty(grad.shape),
)
