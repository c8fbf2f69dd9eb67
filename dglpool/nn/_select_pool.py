from abc import ABC, abstractmethod
from functools import partial

import dgl
import torch
from torch import Tensor, nn

from dglpool.graph._batch import EdgeListBatch, FlatBatch, MatrixBatch, WeightedBatch, weight_dtype
from dglpool.graph._convert import as_batch
from dglpool.nn._pooled import Edges, Pooled
from dglpool.nn._select import Selector
from dglpool.ops._arguments import checked_count
from dglpool.ops._gate_rows import gate_rows


class SelectPool(nn.Module, ABC):
    """The base of poolers that keep the subgraph of their best nodes, with features gated by ``tanh(score)``.

    A subclass defines :meth:`score`.

    Parameters
    ----------
    in_feats : int
        The width of the features.
    ratio : float
        The share of each graph's nodes to keep, rounded up.
    k : int, optional
        Keep this many nodes instead, or all of a smaller graph.
    """

    def __init__(self, in_feats: int, ratio: float = 0.5, *, k: int | None = None) -> None:
        super().__init__()
        self._in_feats = checked_count("in_feats", in_feats)
        self._select = Selector(ratio, k)

    @abstractmethod
    def score(self, graph: dgl.DGLGraph, feat: Tensor, edge_weight: Tensor | None) -> Tensor:
        """One raw score for each node. The highest are kept."""

    def forward(self, graph: dgl.DGLGraph, feat: Tensor, edge_weight: Tensor | None = None) -> Pooled:
        """Pools ``feat`` of shape ``(N, in_feats)``. ``edge_weight`` is ``(E,)``."""
        batch = as_batch(graph, feat, self._in_feats, edge_weight, signed=True)
        scores, nodes = self.score(graph, feat, edge_weight), batch.num_nodes
        if scores.numel() != nodes:
            raise ValueError(
                f"The scorer must give one value for each of {nodes} nodes, but gave shape {tuple(scores.shape)}."
            )
        if scores.dim() != 1 or scores.dtype != weight_dtype(feat):
            scores = scores.reshape(nodes).to(weight_dtype(feat))
        kept = self._select(batch, scores)
        ids = kept.node_ids
        return Pooled(
            graph,
            gate_rows(feat, scores, ids),
            kept.sizes,
            lambda: MatrixBatch(kept.sizes, kept.offsets, batch.adjacency(weight_dtype(feat)).induced(ids)),
            lambda rows: rows.new_zeros((nodes, *rows.shape[1:])).index_copy(0, ids, rows),
            node_ids=ids,
            score=scores.tanh,
            trace_edges=None if isinstance(batch, MatrixBatch) else partial(_surviving_edges, batch, ids, feat.dtype),
        )

    def extra_repr(self) -> str:
        return f"{self._in_feats}, {self._select}"


def _surviving_edges(batch: FlatBatch, kept: Tensor, dtype: torch.dtype) -> Edges:
    """The input edges between kept nodes, repeats included, in their input order within each graph."""
    edges = batch.edges if isinstance(batch, WeightedBatch) else batch
    assert isinstance(edges, EdgeListBatch)
    sources, targets, ids, counts = edges.between(kept)
    ids = ids.to(kept.device)
    if isinstance(batch, WeightedBatch):
        return Edges(sources, targets, counts, batch.edge_weight.index_select(0, ids).to(dtype), ids)
    return Edges(sources, targets, counts, torch.ones_like(ids, dtype=dtype), ids)
