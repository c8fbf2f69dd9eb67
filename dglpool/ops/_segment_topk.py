import operator

import torch
from torch import Tensor

from dglpool.ops._arguments import require_tensors
from dglpool.ops._registry import Op, dynamic_size, new_ids


def segment_topk(scores: Tensor, offsets: Tensor, k: int | Tensor, *, sorted: bool = True) -> tuple[Tensor, Tensor]:
    """The positions of the ``k`` highest scores of each segment.

    Ties go to the lower index and NaN ranks last, on every device.

    Parameters
    ----------
    scores : Tensor
        Floats of shape ``(N,)``.
    offsets : Tensor
        ``(B + 1,)`` integers from 0 to ``N``.
    k : int or Tensor
        One count for all segments, or ``(B,)``. It is cut to each segment's length.
    sorted : bool
        Best first within each segment. Otherwise the indices ascend.

    Returns
    -------
    indices : Tensor
        int64 positions in ``scores``, segment by segment.
    offsets : Tensor
        ``(B + 1,)``, which divide ``indices``.

    Examples
    --------
    >>> segment_topk(torch.tensor([-9.0, -8.0, 1.0, 2.0, 3.0]), torch.tensor([0, 2, 5]), 1)
    (tensor([1, 4]), tensor([0, 1, 2]))
    """
    require_tensors(scores=scores, offsets=offsets)
    if not isinstance(k, Tensor):
        k = torch.full((), operator.index(k), dtype=torch.int64, device=scores.device)
    return _topk(scores.detach(), offsets, k, sorted)


_topk = Op(
    "segment_topk(Tensor scores, Tensor offsets, Tensor k, bool sorted=True) -> (Tensor, Tensor)",
    lambda scores, offsets, k, sorted: (new_ids(scores, dynamic_size()), new_ids(scores, offsets.shape[0])),
)
