"""Seeded calls of every op, for each test that must cover them all."""

import torch

from tests.support.op_twins import compress, rows_of

TINY = (2, 0, 5, 1, 4)
# Past each length at which a kernel changes its method, with a hub in each graph.
MIXED = (0, 3, 33, 140, 1, 1100, 70, 0)


class Scene:
    """A batch of random graphs, as compressed rows."""

    def __init__(self, sizes, seed=0, degree=2.5, hub=0.3):
        self.random, self.sizes = torch.Generator().manual_seed(seed), torch.tensor(sizes)
        self.offsets, self.nodes = torch.tensor([0, *sizes]).cumsum(0), sum(sizes)
        blocks = [self.uniform(n, n) < min(degree / max(n, 1), 0.6) for n in sizes]
        for block in blocks:
            block[:1] |= self.uniform(len(block)) < hub
            block[:, -1:] |= self.uniform(len(block), 1) < hub
        self.mask = torch.block_diag(*blocks)
        self.mask.diagonal().copy_(self.uniform(self.nodes) < 0.8)

    def uniform(self, *shape):
        return torch.rand(shape, generator=self.random, dtype=torch.float64)

    def normal(self, *shape):
        return torch.randn(shape, generator=self.random, dtype=torch.float64)

    def pattern(self):
        return compress(self.mask)

    def simple_graph(self):
        return compress(self.mask & ~torch.eye(self.nodes, dtype=torch.bool))

    def weighted(self, mask):
        return self.uniform(int(mask.sum())) + 0.1, *compress(mask)

    def matrix(self, symmetric=False):
        """indptr, indices and weights."""
        mask, weights = self.mask, self.uniform(self.nodes, self.nodes) + 0.1
        if symmetric:
            mask, weights = mask | mask.T, weights + weights.T
        return *compress(mask), weights[mask]

    def kept(self):
        """Half of each graph's nodes, shuffled, and their offsets."""
        halves = [
            begin + torch.randperm(n, generator=self.random)[: (n + 1) // 2]
            for begin, n in zip(self.offsets, self.sizes.tolist(), strict=False)
        ]
        return torch.cat(halves), torch.tensor([0, *map(len, halves)]).cumsum(0)

    def subtrees(self, slots):
        """Padded rows of nearby ids, and ragged offsets. Node 0 is in many, and one root has many."""
        counts = (self.uniform(self.nodes) * 5).long()
        counts[-1] = self.nodes // 3 + 1
        offsets = torch.cat([counts.new_zeros(1), counts.cumsum(0)])
        ids = (rows_of(offsets)[:, None] + (self.uniform(int(offsets[-1]), slots) * 4).long()) % self.nodes
        return ids.where(self.uniform(*ids.shape) < 0.8, 0).where(self.uniform(*ids.shape) < 0.8, -1), offsets


def _coarsen(s, symmetric):
    (kept, pooled_offsets), (indptr, indices, weights) = s.kept(), s.matrix(symmetric)
    return *s.weighted(s.mask[kept]), weights, indptr, indices, s.offsets, pooled_offsets, symmetric


def _sampled_product(s):
    kept, _ = s.kept()
    return *s.weighted(s.mask[kept]), *s.weighted(s.mask.T), *s.weighted(s.mask), *compress(s.mask[kept]), s.nodes


def _subtree_attention(s, value_shape, slots, heads, extras):
    subtrees, offsets = s.subtrees(slots)
    bias, dropout = (
        (s.normal(len(subtrees), heads), 2.0 * (s.uniform(len(subtrees), heads) < 0.5).double())
        if extras
        else (None, None)
    )
    return s.normal(s.nodes, *value_shape), s.normal(s.nodes, slots, heads), subtrees, offsets, bias, dropout, 0.2


# An op's name, then a variant's.
CALLS = {
    "segment_softmax": lambda s: (s.normal(s.nodes), s.offsets),
    "segment_softmax narrow": lambda s: (s.normal(s.nodes, 3), s.offsets),
    "segment_softmax wide": lambda s: (s.normal(s.nodes, 5, 7), s.offsets),
    "segment_topk": lambda s: (s.normal(s.nodes), s.offsets, (s.sizes + 1) // 2, True),
    "segment_topk ties": lambda s: (s.normal(s.nodes).round().log(), s.offsets, s.sizes - s.sizes // 4, True),
    "segment_topk unsorted": lambda s: (s.normal(s.nodes).round(), s.offsets, torch.tensor(3), False),
    "segment_sum": lambda s: (s.normal(s.nodes), s.offsets, False),
    "segment_sum mean": lambda s: (s.normal(s.nodes, 36), s.offsets, True),
    "segment_broadcast": lambda s: (s.normal(len(s.sizes), 5), s.offsets, s.nodes, True),
    "segment_outer": lambda s: (s.normal(s.nodes, 7), s.normal(s.nodes, 35), s.offsets),
    "segment_matmul": lambda s: (s.normal(s.nodes, 5), s.normal(len(s.sizes), 5, 35), s.offsets, False),
    "segment_matmul transposed": lambda s: (s.normal(s.nodes, 35), s.normal(len(s.sizes), 6, 35), s.offsets, True),
    "aggregate": lambda s: (s.normal(s.nodes, 3), *s.matrix(), False),
    "aggregate vector": lambda s: (s.normal(s.nodes), *s.matrix(), False),
    "aggregate symmetric": lambda s: (s.normal(s.nodes, 68), *s.matrix(True), True),
    "aggregate_transposed": lambda s: (s.normal(s.nodes, 19), *s.matrix(), s.nodes + 2),
    "edge_dot": lambda s: (s.normal(s.nodes, 19), s.normal(s.nodes, 19), *s.pattern()),
    "normalize": lambda s: (*s.weighted(s.mask), s.nodes, True),
    "normalize columns": lambda s: (*s.weighted(s.mask[s.kept()[0]]), s.nodes, False),
    "take_rows": lambda s: (*s.pattern(), s.kept()[0], False),
    "take_rows induced": lambda s: (*s.pattern(), s.kept()[0], True),
    "local_attention": lambda s: (s.normal(s.nodes), *s.matrix(), True, False),
    "local_attention symmetric": lambda s: (s.normal(s.nodes), *s.matrix(True), False, True),
    "coarsen": lambda s: _coarsen(s, False),
    "coarsen symmetric": lambda s: _coarsen(s, True),
    "sampled_product": _sampled_product,
    "gate_rows": lambda s: (s.normal(s.nodes, 20), s.normal(s.nodes), s.kept()[0]),
    "unit_rows": lambda s: (s.normal(s.nodes, 2, 37),),
    "neighbor_max": lambda s: (s.normal(s.nodes, 9), *s.pattern()),
    "project": lambda s: (s.normal(37), s.normal(s.nodes, 37)),
    "project several": lambda s: (s.normal(3, 8), s.normal(s.nodes, 8)),
    "subtree_attention": lambda s: _subtree_attention(s, (20,), 3, 1, False),
    "subtree_attention heads": lambda s: _subtree_attention(s, (3,), 2, 2, True),
    "subtree_attention projected": lambda s: _subtree_attention(s, (4, 2, 9), 4, 2, True),
    "subtree_chords": lambda s: (s.subtrees(4)[0], *s.simple_graph()),
    "list_subtrees": lambda s: (*s.simple_graph(), 3),
    "sample_subtrees": lambda s: (*s.simple_graph(), 3, 12, torch.tensor(7), None),
    "sample_subtrees many": lambda s: (*s.simple_graph(), 2, 40, torch.tensor(7), s.offsets),
    "sample_subtrees long": lambda s: (*s.simple_graph(), 5, 4, torch.tensor(-7), s.offsets),
}
_NO_GRADIENT = ("segment_topk", "take_rows", "sampled_product", "subtree_chords", "list_subtrees", "sample_subtrees")
DIFFERENTIABLE = [call for call in CALLS if call.split()[0] not in _NO_GRADIENT]


def op_of(call):
    return getattr(torch.ops.dglpool, call.split()[0])


def arguments_of(call, scene, dtype=torch.float64, device="cpu"):
    """Floats require a gradient wherever the op gives one."""
    arguments = list(CALLS[call](scene))
    for i, value in enumerate(arguments):
        if isinstance(value, torch.Tensor):
            arguments[i] = value.to(device, dtype if value.is_floating_point() else None)
            is_dropout = call.startswith("subtree_attention") and i == 5
            arguments[i].requires_grad_(value.is_floating_point() and call in DIFFERENTIABLE and not is_dropout)
    return arguments


def results_of(function, arguments):
    """The outputs and then the gradients, for fixed uneven output gradients, on the CPU."""
    outputs = function(*arguments)
    outputs = list(outputs) if isinstance(outputs, tuple) else [outputs]
    inputs = [value for value in arguments if isinstance(value, torch.Tensor) and value.requires_grad]
    used = [output for output in outputs if output.requires_grad]
    seeds = [(torch.arange(out.numel(), device=out.device) % 7 / 4 - 0.5).to(out.dtype).view(out.shape) for out in used]
    return [value.detach().cpu() for value in (*outputs, *(torch.autograd.grad(used, inputs, seeds) if inputs else ()))]


def assert_same(actual, expected, tolerance, equal_nan=False):
    """Integers exactly, and floats within a share of the largest value."""
    for got, wanted in zip(actual, expected, strict=True):
        if wanted.is_floating_point():
            scale = max(wanted.nan_to_num(0, 0, 0).abs().max().item(), 1) if wanted.numel() else 1
            torch.testing.assert_close(
                got.double(), wanted.double(), rtol=0, atol=tolerance * scale, equal_nan=equal_nan
            )
        else:
            torch.testing.assert_close(got, wanted)
