from abc import ABC, abstractmethod
from functools import cached_property

import dgl
import numpy as np
import torch
from torch import Tensor, nn

from dglpool.graph._batch import FlatBatch, offsets_from, weight_dtype
from dglpool.graph._convert import as_batch
from dglpool.nn._connect import blocks_to_batch, connect_clusters, is_divisor, normalize_blocks
from dglpool.nn._pooled import Pooled
from dglpool.ops._arguments import checked_count
from dglpool.ops._segment_matmul import segment_matmul, segment_outer
from dglpool.ops._segment_sum import segment_sum


class Clustering:
    """A soft assignment P of the graphs that have nodes, with the small products that the losses are made of."""

    def __init__(self, batch: FlatBatch, logits: Tensor) -> None:
        self.sizes = batch.sizes[batch.sizes > 0]
        has_empty = len(self.sizes) < len(batch.sizes)
        self.offsets = torch.from_numpy(offsets_from(self.sizes)).to(logits.device) if has_empty else batch.offsets
        self.adjacency = batch.adjacency(logits.dtype)
        self.logits, self.assignment = logits, logits.softmax(1)
        self.blocks = connect_clusters(self.adjacency, self.assignment, self.offsets)

    @cached_property
    def gram(self) -> Tensor:
        """Each graph's ``P.T P``."""
        return segment_outer(self.assignment, self.assignment, self.offsets)

    def inner_weight(self) -> Tensor:
        """Each graph's ``trace(P.T A P)``."""
        return self.blocks.diagonal(dim1=1, dim2=2).sum(1)

    def orthogonality_loss(self) -> Tensor:
        clusters = self.assignment.shape[1]
        balanced = torch.eye(clusters, dtype=self.gram.dtype, device=self.gram.device) * clusters**-0.5
        return torch.linalg.matrix_norm(self.gram / torch.linalg.matrix_norm(self.gram, keepdim=True) - balanced)

    def sum_by_graph(self, values: Tensor) -> Tensor:
        return segment_sum(values, self.offsets, False)

    def mean(self, losses: Tensor) -> Tensor:
        return losses.sum() / max(len(self.sizes), 1)


def divide_or_zero(numerator: Tensor, denominator: Tensor) -> Tensor:
    """For losses that an edgeless graph leaves undefined. Where the denominator vanishes, so does the numerator."""
    return numerator / torch.where(is_divisor(denominator), denominator, 1)


class ClusterPool(nn.Module, ABC):
    r"""The base of poolers that assign every node softly to a fixed number of clusters.

    .. math:: P = \mathrm{softmax}(\mathrm{assign}(A, X)), \qquad X' = P^T X, \qquad A' = P^T A P

    A subclass defines :meth:`assign`. Nothing is padded and no :math:`N \times N` matrix is built. A graph with
    no nodes gets no clusters.

    Parameters
    ----------
    in_feats : int
        The width of the features.
    num_clusters : int
        The size of each pooled graph.
    """

    # Whether the pooled adjacency loses its diagonal and is normalised.
    _cuts_loops = False

    def __init__(self, in_feats: int, num_clusters: int) -> None:
        super().__init__()
        self._in_feats = checked_count("in_feats", in_feats)
        self._num_clusters = checked_count("num_clusters", num_clusters)

    @abstractmethod
    def assign(self, graph: dgl.DGLGraph, feat: Tensor, edge_weight: Tensor | None) -> Tensor:
        """Logits of shape ``(N, num_clusters)``."""

    def forward(self, graph: dgl.DGLGraph, feat: Tensor, edge_weight: Tensor | None = None) -> Pooled:
        """Pools ``feat`` of shape ``(N, in_feats)``. ``edge_weight`` is ``(E,)`` and not negative."""
        batch, clusters = as_batch(graph, feat, self._in_feats, edge_weight), self._num_clusters
        logits = self.assign(graph, feat, edge_weight)
        if logits.shape != (batch.num_nodes, clusters):
            raise ValueError(
                f"The assigner must give shape ({batch.num_nodes}, {clusters}), but gave {tuple(logits.shape)}."
            )
        clustering = Clustering(batch, logits.to(weight_dtype(feat)))
        assignment, offsets, blocks = clustering.assignment, clustering.offsets, clustering.blocks
        if self._cuts_loops:
            blocks = normalize_blocks(blocks * (1 - torch.eye(clusters, dtype=blocks.dtype, device=blocks.device)))
        sizes = np.where(batch.sizes > 0, clusters, 0)

        def unpool(rows: Tensor) -> Tensor:
            matrices = rows.reshape(len(blocks), clusters, rows.shape[1:].numel())
            return (
                segment_matmul(assignment, matrices, offsets, False)
                .view(len(assignment), *rows.shape[1:])
                .to(rows.dtype)
            )

        return Pooled(
            graph,
            self._activate(segment_outer(assignment, feat, offsets).flatten(0, 1).to(feat.dtype)),
            sizes,
            lambda: blocks_to_batch(blocks, sizes, loops=not self._cuts_loops),
            unpool,
            assignment=assignment,
            loss=self._loss(clustering),
        )

    def _activate(self, pooled_feat: Tensor) -> Tensor:
        return pooled_feat

    def _loss(self, clustering: Clustering) -> Tensor | None:
        return None

    def extra_repr(self) -> str:
        return f"{self._in_feats}, {self._num_clusters}"
