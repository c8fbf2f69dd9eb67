"""Seeded batches of real graphs, or of look-alikes where the data is absent."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import dgl
import numpy as np
import torch

import dglpool
from dglpool.graph._convert import edge_list_of


class _Shape(NamedTuple):
    graphs: int
    median: int
    spread: float  # Of the logarithm of the size.
    largest: int
    degree: float
    hub_share: float  # Of the edges that end at a graph's first node.


_LOOK_ALIKES = {
    "NCI1": _Shape(4110, 27, 0.42, 111, 2.2, 0),
    "COLLAB": _Shape(500, 55, 0.6, 492, 66, 0.02),
    "DD": _Shape(1178, 241, 0.65, 5748, 5, 0),
    "REDDIT-BINARY": _Shape(2000, 280, 0.95, 3782, 2.3, 0.45),
}


def look_alike(name: str, count: int) -> list[dgl.DGLGraph]:
    shape, random, graphs = _LOOK_ALIKES[name], np.random.default_rng(0), []
    for size in random.lognormal(np.log(shape.median), shape.spread, count).clip(4, shape.largest).astype(int):
        sources = np.resize(np.arange(size), int(size * shape.degree / 2))
        targets = (sources + random.integers(1, max(2 * shape.degree, 3), len(sources))) % size
        targets[random.random(len(sources)) < shape.hub_share] = 0
        pairs = np.unique(np.concatenate([sources * size + targets, targets * size + sources]))
        pairs = torch.from_numpy(pairs[pairs // size != pairs % size])
        graphs.append(dgl.graph((pairs // size, pairs % size), num_nodes=size))
    return graphs


@dataclass(frozen=True)
class Setup:
    device: torch.device
    dtype: torch.dtype
    data: Path | None
    tiny: bool

    def label(self, name: str) -> str:
        return name if self.data else f"{name} look-alike"

    def dataset(self, name: str) -> Any:
        return _load(name, self.data, self.tiny)

    def batches(self, name: str, graphs: int | None, width: int = 1, count: int | None = None) -> list["Batch"]:
        """Several random batches of `graphs` graphs, or the whole dataset as one."""
        dataset, random = self.dataset(name), np.random.default_rng(0)
        size = min(graphs or len(dataset), len(dataset))
        count = 1 if self.tiny or graphs is None else count or (8 if graphs <= 32 else 2)
        chosen = [random.choice(len(dataset), size, replace=False) for _ in range(count)]
        return [Batch(dgl.batch([dataset[i][0] for i in ids], ndata=None, edata=None), width, self) for ids in chosen]


@cache
def _load(name: str, data: Path | None, tiny: bool) -> Any:
    if data is not None:
        dataset = dglpool.load_dataset(data / "tu" / f"{'COLLAB-500' if name == 'COLLAB' else name}.zip")
        return dataset[:: len(dataset) // 12] if tiny else dataset
    graphs = look_alike(name, 12 if tiny else _LOOK_ALIKES[name].graphs)
    return dglpool.load_dataset(graphs, labels=np.arange(len(graphs)) % 2)


class Batch:
    """One batch in each contender's own form, made before any timing."""

    def __init__(self, graph: dgl.DGLGraph, width: int, setup: Setup) -> None:
        self.graph, self.device = graph, setup.device
        self.sizes = graph.batch_num_nodes().to(setup.device)
        self.offsets = torch.nn.functional.pad(self.sizes.cumsum(0), (1, 0))
        self.graph_ids, self.edges = torch.repeat_interleave(self.sizes), torch.stack(graph.edges()).to(setup.device)
        self.feat = torch.randn(graph.num_nodes(), width, device=setup.device, dtype=setup.dtype, requires_grad=True)
        self.notes: dict[str, Any] = {}  # What one benchmark prepares.

    @cached_property
    def flat(self) -> Any:
        """What our networks hand from layer to layer."""
        return edge_list_of(self.graph, self.feat.device)

    def refresh(self) -> None:
        """Replaces the DGLGraph with an equal one that nothing has been derived from."""
        old, self.graph = self.graph, dgl.graph(self.graph.edges(), num_nodes=self.graph.num_nodes())
        self.graph.set_batch_num_nodes(old.batch_num_nodes())
        self.graph.set_batch_num_edges(old.batch_num_edges())
