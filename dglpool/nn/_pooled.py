"""What every pooler returns."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import dgl
import numpy as np
import torch
from torch import Tensor

from dglpool.graph._batch import MatrixBatch
from dglpool.graph._convert import to_dgl
from dglpool.ops._registry import uncompiled


class Edges(NamedTuple):
    """The pooled graph's edges, grouped by graph."""

    sources: Tensor
    targets: Tensor
    counts: Tensor
    weights: Tensor
    ids: Tensor | None = None


class Pooled:
    """A pooled batch. A field that does not apply to the pooler is None.

    Attributes
    ----------
    graph : DGLGraph
        Batched, with the input graph's id type and device, and the ``ndata`` and ``edata`` that ``node_ids`` and
        ``edge_ids`` select. It is built when first read.
    feat : Tensor
        One row for each pooled node.
    edge_weight : Tensor
        One value for each edge of ``graph``.
    node_ids : Tensor or None
        The batch-wide input node behind each pooled row, best first within each graph.
    score : Tensor or None
        Each input node's attention or gate.
    edge_ids : Tensor or None
        For poolers that keep a subgraph, the input edge behind each pooled edge.
    assignment : Tensor or None
        For soft poolers, each input node's share in each cluster, ``(N, clusters)``.
    loss : Tensor
        The auxiliary loss, or zero where there is none.
    """

    def __init__(
        self,
        source: Any,
        feat: Tensor,
        sizes: np.ndarray,
        connect: Callable[[], MatrixBatch],
        unpool: Callable[[Tensor], Tensor],
        *,
        node_ids: Tensor | None = None,
        score: Callable[[], Tensor] | None = None,
        assignment: Tensor | None = None,
        loss: Tensor | None = None,
        trace_edges: Callable[[], Edges] | None = None,
    ) -> None:
        self.feat, self.node_ids, self.assignment = feat, node_ids, assignment
        self._sizes, self._score, self._loss = sizes, score, loss
        self._connect, self._unpool, self._trace_edges = connect, unpool, trace_edges
        # What is built later must see the grad mode and the graph's data as they are now.
        self._grad_enabled = torch.is_grad_enabled()
        self._source = source if isinstance(source, dgl.DGLGraph) else None
        self._ndata = dict(source._node_frames[0]) if self._source is not None and node_ids is not None else {}
        self._edata = dict(source._edge_frames[0]) if self._source is not None and trace_edges else {}

    @cached_property
    def score(self) -> Tensor | None:
        with torch.set_grad_enabled(self._grad_enabled):
            return self._score() if self._score else None

    @property
    def loss(self) -> Tensor:
        return self.feat.new_zeros(()) if self._loss is None else self._loss

    @property
    def edge_weight(self) -> Tensor:
        return self._edges.weights

    @property
    def edge_ids(self) -> Tensor | None:
        return self._edges.ids if self._trace_edges else None

    @cached_property
    @uncompiled
    def graph(self) -> dgl.DGLGraph:
        source = self._source
        idtype, device = (torch.int64, torch.device("cpu")) if source is None else (source.idtype, source.device)
        graph = to_dgl(self._sizes, *self._edges[:3], idtype, device)
        with torch.set_grad_enabled(self._grad_enabled):
            for data, columns, ids in (
                (graph.ndata, self._ndata, self.node_ids),
                (graph.edata, self._edata, self.edge_ids),
            ):
                if columns and ids is not None:
                    data.update({name: column.index_select(0, ids.to(device)) for name, column in columns.items()})
        return graph

    def unpool(self, feat: Tensor) -> Tensor:
        """Spreads a row for each pooled node back over the input nodes, by the transposed assignment."""
        if feat.shape[:1] != self.feat.shape[:1]:
            raise ValueError(
                f"unpool needs a row for each of the {len(self.feat)} pooled nodes, but got shape {tuple(feat.shape)}."
            )
        return self._unpool(feat)

    def __repr__(self) -> str:
        return f"Pooled(graphs={len(self._sizes)}, feat={tuple(self.feat.shape)})"

    @cached_property
    def _batch(self) -> MatrixBatch:
        with torch.set_grad_enabled(self._grad_enabled):
            return self._connect()

    @cached_property
    def _edges(self) -> Edges:
        with torch.set_grad_enabled(self._grad_enabled):
            if self._trace_edges:
                return self._trace_edges()
            matrix = self._batch.matrix
            counts = matrix.indptr.index_select(0, self._batch.offsets).diff()
            return Edges(matrix.indices, matrix.row_ids(), counts, matrix.weights.to(self.feat.dtype))
