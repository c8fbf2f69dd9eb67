"""Calls that reach the paths which small random graphs never do, and damaged calls."""

import torch
from hypothesis import strategies as st

from tests.support.op_calls import TINY, Scene, arguments_of


def _segments(scale, giant):
    """Two giants among short and long segments. A scale of 100 makes one of ten million values."""
    sizes = torch.tensor([3, 0, giant * scale, 3, 2500, giant * 2 // 3, 200, 3])
    return int(sizes.sum()), torch.cat([sizes.new_zeros(1), sizes.cumsum(0)])


def _values(scale, *width, giant=100_000):
    rows, offsets = _segments(scale, giant)
    return torch.randn(rows, *width).requires_grad_(), offsets


def _topk(scale, k, ordered, dtype=torch.float32):
    rows, offsets = _segments(scale, 100_000)
    return (torch.randn(rows, dtype=dtype) * 300).round().log(), offsets, k(offsets.diff()), ordered


def _not_finite(_):
    inf = torch.inf
    values = torch.tensor([-inf, -inf, 1000, 1000, -inf, 2, torch.nan, 1, inf, 1, -1e30, 1e30])
    return values.requires_grad_(), torch.arange(0, 13, 2)


def _star_and_path(leaves, length):
    """One graph with loops: a star, whose last leaf starts a path."""
    nodes = torch.arange(leaves + length + 1)
    parents = torch.where(nodes <= leaves, 0, nodes - 1)
    keys = torch.cat([nodes * len(nodes) + parents, parents * len(nodes) + nodes, nodes * (len(nodes) + 1)]).unique()
    indptr = torch.searchsorted(keys, torch.arange(len(nodes) + 1) * len(nodes))
    return indptr, keys % len(nodes), torch.rand(len(keys)) + 0.1


def _coarsen_large(scale):
    indptr, indices, weights = _star_and_path(60, 4200 * scale)
    kept = torch.arange(0, len(indptr) - 1, 2).flip(0)
    rows_indptr, rows_indices, entries = torch.ops.dglpool.take_rows(indptr, indices, kept, False)
    offsets = torch.tensor([0, len(indptr) - 1]), torch.tensor([0, len(kept)])
    return weights[entries], rows_indptr, rows_indices, weights, indptr, indices, *offsets, False


def _coarsen_repeats(_):
    indptr, indices, offsets = torch.tensor([0, 3, 5]), torch.tensor([1, 0, 1, 0, 0]), torch.tensor([0, 2])
    return (
        torch.rand(5).requires_grad_(),
        indptr,
        indices,
        torch.rand(5).requires_grad_(),
        indptr,
        indices,
        offsets,
        offsets,
        False,
    )


def _misaligned(_):
    return torch.randn(41)[1:].view(5, 8).requires_grad_(), torch.tensor([0, 2, 5]), False


# Each takes a scale, which is 1 under emulation.
EXTREME_CALLS = {
    "segment_softmax giant": lambda scale: _values(scale),
    "segment_softmax giant and wide": lambda scale: _values(scale, 40, giant=900),
    "segment_softmax not finite": _not_finite,
    "segment_sum giant": lambda scale: (*_values(scale, 4, giant=20_000), True),
    "segment_sum misaligned": _misaligned,
    "segment_topk giant, half": lambda scale: _topk(scale, lambda sizes: sizes // 2, True),
    "segment_topk giant, few": lambda scale: _topk(scale, lambda sizes: torch.tensor(5), True, torch.float64),
    "segment_topk giant, into the NaNs": lambda scale: _topk(scale, lambda sizes: sizes - sizes // 9, False),
    "coarsen large": _coarsen_large,
    "coarsen repeated entries": _coarsen_repeats,
    "local_attention far apart": lambda scale: (
        (torch.randn(311) * 500).requires_grad_(),
        *_star_and_path(300, 10),
        True,
        False,
    ),
}


def damaged_arguments(call, data):
    """One tensor gets a wrong shape or one extreme value. `data` is Hypothesis's."""
    arguments = arguments_of(call, Scene(TINY))
    at = data.draw(st.sampled_from([i for i, value in enumerate(arguments) if isinstance(value, torch.Tensor)]))
    value = arguments[at].detach().clone()
    if value.dim() and data.draw(st.booleans()):
        shapes = [value[1:], value[:0], value[..., :0], value[None], torch.cat([value, value])]
        value = data.draw(st.sampled_from(shapes))
    else:
        floats, ids = [-1.0, 0.0, torch.nan, torch.inf, 1e300], [-(2**63), -2, -1, 0, 5, 12, 13, 2**40, 2**63 - 1]
        extreme = data.draw(st.sampled_from(floats if value.is_floating_point() else ids))
        value.view(-1)[data.draw(st.integers(0, value.numel() - 1))] = extreme
    arguments[at] = value.requires_grad_(arguments[at].requires_grad)
    return arguments
