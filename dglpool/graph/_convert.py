"""The one conversion from what a layer is given to a flat batch, and back to a DGLGraph."""

from typing import Any

import dgl
import numpy as np
import torch
from torch import Tensor

from dglpool.graph._batch import EdgeListBatch, FlatBatch, WeightedBatch
from dglpool.ops._registry import require_on_device, uncompiled


def as_batch(
    graph: Any, feat: Tensor, in_feats: int, edge_weight: Tensor | None = None, *, signed: bool = False
) -> FlatBatch:
    """Checks a layer's arguments. ``signed`` allows negative edge weights."""
    if edge_weight is None and isinstance(graph, FlatBatch):
        _check_feat(graph, feat, in_feats)
        return graph
    edges = as_edge_list(graph, feat, in_feats)
    if edge_weight is None:
        return edges
    count = len(edges.sources)
    if not isinstance(edge_weight, Tensor) or edge_weight.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"edge_weight must have shape ({count},), one value for each edge, but got {_describe(edge_weight)}."
        )
    if not signed:
        require_on_device(
            (edge_weight >= 0).all(), "edge_weight must not be negative or NaN. Clamp it or take its magnitude."
        )
    return WeightedBatch(edges, edge_weight.reshape(count).to(feat.device))


def as_edge_list(graph: Any, feat: Tensor, in_feats: int) -> EdgeListBatch:
    batch = edge_list_of(graph, feat.device if isinstance(feat, Tensor) else torch.device("cpu"))
    _check_feat(batch, feat, in_feats)
    return batch


@uncompiled  # Torch 2.3 fails on DGL's native objects.
def edge_list_of(graph: Any, device: torch.device) -> EdgeListBatch:
    if isinstance(graph, EdgeListBatch):
        return graph
    check_graph(graph)
    sizes = graph.batch_num_nodes().cpu().numpy()
    # DGL clears this cache when the edges change, but not when the batch counts do.
    cache, key = graph._graph._cache, ("dglpool", device)
    batch = cache.get(key)
    if batch is None or batch.sizes.tobytes() != sizes.astype(np.int64, copy=False).tobytes():
        nodes = graph._graph.num_nodes(0)
        if sizes.ndim != 1 or sizes.sum() != nodes or (sizes < 0).any():
            raise ValueError(
                f"batch_num_nodes is {sizes}, which does not divide the graph's {nodes} nodes. "
                "Build batches with dgl.batch."
            )
        sources, targets, _ = graph._graph.edges(0, "eid")
        batch = cache[key] = EdgeListBatch(sizes.astype(np.int64), sources.cpu(), targets.cpu(), device)
    return batch


def check_graph(graph: Any) -> None:
    if not isinstance(graph, dgl.DGLGraph):
        raise TypeError(f"graph must be a DGLGraph, but got {type(graph).__name__}. Join several with dgl.batch.")
    if graph.is_block:
        raise ValueError(
            "graph is a block, but dglpool's layers need whole graphs. Use dgl.node_subgraph or dgl.khop_in_subgraph."
        )
    if len(graph.ntypes) != 1 or len(graph.etypes) != 1:
        raise ValueError(
            f"graph has node types {graph.ntypes} and edge types {graph.etypes}, but dglpool takes one of each. "
            "Convert it with dgl.to_homogeneous."
        )


def to_dgl(
    sizes: np.ndarray, sources: Tensor, targets: Tensor, edge_counts: Tensor, idtype: torch.dtype, device: torch.device
) -> dgl.DGLGraph:
    """A batched DGLGraph from edges that are grouped by graph."""
    nodes, (sources, targets) = int(sizes.sum()), (ends.to(device, idtype) for ends in (sources, targets))
    # What dgl.graph does, without its passes over the ids, which are known to be in range.
    structure = dgl.heterograph_index.create_unitgraph_from_coo(
        1, nodes, nodes, sources, targets, ["coo", "csr", "csc"]
    )
    graph = dgl.DGLGraph(structure, ["_N"], ["_E"])
    graph.set_batch_num_nodes(torch.from_numpy(sizes).to(device, idtype, copy=True))
    graph.set_batch_num_edges(edge_counts.to(device, idtype))
    return graph


def _check_feat(batch: FlatBatch, feat: Tensor, in_feats: int) -> None:
    if not isinstance(feat, Tensor) or feat.shape != (batch.num_nodes, in_feats):
        raise ValueError(
            f"feat must have shape ({batch.num_nodes}, {in_feats}), a row of in_feats for each node, "
            f"but got {_describe(feat)}."
        )
    if not feat.is_floating_point():
        raise ValueError(f"feat must hold floats, but has dtype {feat.dtype}. Call .float(), or one-hot encode labels.")


def _describe(value: Any) -> str:
    return f"shape {tuple(value.shape)}" if isinstance(value, Tensor) else f"a {type(value).__name__}"
