"""The papers' formulas on one dense graph, reading the weights of our modules."""

import math

import torch
from torch.nn import functional

from tests.support.op_calls import assert_same, results_of


def scale_both_sides(matrix):
    sums = matrix.sum(1)
    factors = sums.where(sums > 0, 1) ** -0.5 * (sums > 0)
    return factors[:, None] * matrix * factors


def a_hat(adjacency):
    return scale_both_sides(adjacency + torch.diag(adjacency.diagonal() == 0))


def attpool(pool, matrix, feat, assignment="column", rounding="ceil", local_scale="degree", normalize_output=False):
    """From Â to the pooled features, the pooled Â and the kept nodes, at a ratio of a half."""
    scores = feat @ pool.weight
    if pool.tau is None:
        attention = scores.softmax(0)
    else:
        exps = (pool.tau.abs() * scores).exp()
        attention = exps / (matrix @ exps) * (matrix.sum(1) * matrix.diagonal() if local_scale == "degree" else 1)
    kept = attention.argsort(descending=True, stable=True)[: max(getattr(math, rounding)(len(feat) / 2), 1)]
    rows = matrix[kept]
    if assignment == "column":
        rows = rows / rows.sum(0).where(rows.sum(0) > 0, 1)
    else:
        rows = rows.masked_fill(rows == 0, -torch.inf).softmax(1)
    pooled = rows @ matrix @ rows.T
    return rows @ (attention[:, None] * feat), scale_both_sides(pooled) if normalize_output else pooled, kept


def subgatt(conv, adjacency, feat, samples):
    """Eq. 1 as printed, for samples of shape (N, L, T)."""
    projected = torch.einsum("nld,hkd->nlhk", functional.pad(feat, (0, 0, 0, 1))[samples].flatten(2), conv.weight)
    if conv.chord_weight is not None:
        joined, size = functional.pad(adjacency + adjacency.T, (0, 1, 0, 1)) > 0, samples.shape[2]
        flags = [joined[samples[..., a], samples[..., b]] for a in range(size) for b in range(a + 2, size)]
        projected = projected + torch.einsum("pnl,hkp->nlhk", torch.stack(flags).double(), conv.chord_weight)
    weights = functional.leaky_relu((projected * conv.attn).sum(3), 0.2).softmax(1)
    return (weights[..., None] * projected).sum(1) + (0 if conv.bias is None else conv.bias)


def intra_level(layer, adjacency, feat):
    return (scale_both_sides(adjacency + torch.eye(len(feat))) @ feat @ layer.weight).softmax(0) @ feat


def gin(layer, adjacency, feat):
    return layer.mlp((1 + layer.eps) * feat + adjacency @ feat)


def assert_matches(module, ours, twin, inputs, device):
    """Compares outputs, and gradients for the inputs and parameters. The twin runs on the CPU."""

    def run(function, place):
        moved = [value.detach().to(place).requires_grad_() for value in inputs]
        return results_of(lambda *_: function(*moved), [*moved, *module.to(place).parameters()])

    assert_same(run(ours, device), run(twin, "cpu"), 1e-9)
