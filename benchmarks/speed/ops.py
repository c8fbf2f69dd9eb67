"""The three public ops."""

import importlib
import importlib.util
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import dgl
import torch
from torch import Tensor
from torch_geometric.nn.pool.select.topk import topk as pyg_topk
from torch_geometric.utils import softmax as pyg_softmax

import dglpool
from benchmarks.speed.contest import OURS, Contender, Contest, with_backward
from benchmarks.speed.workloads import Batch, Setup

DATASETS = ("NCI1", "COLLAB", "DD", "REDDIT-BINARY")
_SIZE, _SAMPLES = 3, 12


def _if_installed(name: str) -> Any:
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


def _with_scores(setup: Setup, name: str, graphs: int | None) -> list[Batch]:
    batches = setup.batches(name, graphs)
    for batch in batches:
        batch.feat = batch.feat.detach()[:, 0]
        batch.notes.update(leaf=batch.feat.clone().requires_grad_(), k=(batch.sizes + 1) // 2)
    return batches


def softmax(setup: Setup) -> Iterator[Contest]:
    ways: dict[str, Callable[[Tensor, Batch], Tensor]] = {
        OURS: lambda x, b: dglpool.ops.segment_softmax(x, b.offsets),
        "PyG": lambda x, b: pyg_softmax(x, b.graph_ids, num_nodes=len(b.sizes)),
        "PyG ptr": lambda x, b: pyg_softmax(x, ptr=b.offsets),
    }
    if setup.device.type == "cpu" and setup.dtype == torch.float32:
        ways["DGL"] = lambda x, b: dgl.ops.segment_softmax(b.sizes, x)
        if pyg_lib := _if_installed("pyg_lib"):
            ways["pyg-lib"] = lambda x, b: pyg_lib.ops.softmax_csr(x, b.offsets)
    if scatter := _if_installed("torch_scatter"):
        ways["torch-scatter"] = lambda x, b: scatter.scatter_softmax(x, b.graph_ids, dim_size=len(b.sizes))

    def forward(way: Callable[[Tensor, Batch], Tensor]) -> Contender:
        return lambda b: way(b.feat, b)

    def both(way: Callable[[Tensor, Batch], Tensor]) -> Contender:
        return lambda b: with_backward(way(b.notes["leaf"], b), [b.notes["leaf"]])

    for name, graphs in product(DATASETS, (20, None)):
        batches = _with_scores(setup, name, graphs)
        for work, wrap in ("softmax", forward), ("softmax with backward", both):
            contenders = {peer: wrap(way) for peer, way in ways.items()}
            yield Contest(
                work,
                setup.label(name),
                batches,
                contenders,
                target=4 if graphs else 7,
                floors={"copy": lambda b: b.feat.clone()} if wrap is forward else {},
            )


def topk(setup: Setup) -> Iterator[Contest]:
    # Tied scores may come in any order from PyG, so the check compares the scores that were kept.
    ways: dict[str, Contender] = {
        OURS: lambda b: dglpool.ops.segment_topk(b.feat, b.offsets, b.notes["k"])[0],
        "PyG": lambda b: pyg_topk(b.feat, 0.5, b.graph_ids),
    }
    for name, graphs in product(DATASETS, (20, None)):
        batches = _with_scores(setup, name, graphs)

        def check(batch: Batch = batches[0]) -> None:
            if setup.dtype == torch.float32:  # In bfloat16 PyG rounds the number to keep.
                torch.testing.assert_close(*(batch.feat[way(batch)] for way in ways.values()), rtol=0, atol=0)

        yield Contest("top-k", setup.label(name), batches, ways, check, target=4 if graphs else 8)


def _torch_walk(batch: Batch) -> Tensor:
    steps, indptr, indices = [batch.notes["starts"]], *batch.notes["rows"]
    for _ in range(_SIZE - 1):
        begin = indptr[steps[-1]]
        degree = indptr[steps[-1] + 1] - begin
        edge = (begin + (torch.rand(len(begin), device=begin.device) * degree).long()).clamp(max=len(indices) - 1)
        steps.append(torch.where(degree > 0, indices[edge], steps[-1]))
    return torch.stack(steps, 1)


def sampling(setup: Setup) -> Iterator[Contest]:
    """Walks may step back and repeat, so they are less work than distinct simple paths."""
    ways: dict[str, Contender] = {OURS: lambda b: dglpool.ops.sample_subtrees(*b.notes["rows"], _SIZE, _SAMPLES)}
    if setup.device.type == "cpu":
        ways["DGL random_walk"] = lambda b: dgl.sampling.random_walk(b.graph, b.notes["starts"], length=_SIZE - 1)[0]
    else:
        ways["torch walk"] = _torch_walk
    for name, graphs in product(DATASETS if setup.dtype == torch.float32 else (), (20, None)):
        batches = setup.batches(name, graphs)
        for batch in batches:
            batch.notes["rows"] = batch.flat.neighbors()[1:3]
            batch.notes["starts"] = torch.arange(len(batch.feat), device=setup.device).repeat_interleave(_SAMPLES)

        def check(batch: Batch = batches[0]) -> None:
            for way in *ways.values(), _torch_walk:
                first, second = way(batch).view(-1, _SIZE)[:5000, :2].cpu().T
                moved = (second >= 0) & (second != first)
                assert torch.equal(first, batch.notes["starts"][:5000].cpu())
                assert batch.graph.has_edges_between(second[moved], first[moved]).all()

        yield Contest("sampling", setup.label(name), batches, ways, check, target=4 if graphs else 6)
