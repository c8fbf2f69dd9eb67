"""SubGattPool's attention within a level and across levels."""

import dgl
import torch
from torch import Tensor, nn

from dglpool.graph._batch import weight_dtype
from dglpool.graph._convert import as_batch
from dglpool.nn._select import score_rows
from dglpool.ops._arguments import checked_count
from dglpool.ops._segment_matmul import segment_outer
from dglpool.ops._segment_softmax import segment_softmax


class _VectorAttention(nn.Module):
    def __init__(self, in_feats: int) -> None:
        super().__init__()
        self._in_feats = checked_count("in_feats", in_feats)
        self.weight = nn.Parameter(torch.empty(in_feats))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.xavier_uniform_(self.weight[None])

    def extra_repr(self) -> str:
        return str(self._in_feats)


class IntraLevelAttention(_VectorAttention):
    r"""Reads each graph out as an attention-weighted sum of its nodes (Bandyopadhyay et al., 2020, Eq. 3).

    .. math:: x = X^T \mathrm{softmax}(\tilde D^{-1/2} (A + I) \tilde D^{-1/2} X \theta)

    Examples
    --------
    >>> graph = dgl.batch([dgl.rand_graph(4, 8), dgl.rand_graph(6, 12)])
    >>> IntraLevelAttention(16)(graph, torch.randn(10, 16)).shape
    torch.Size([2, 16])
    """

    def forward(self, graph: dgl.DGLGraph, feat: Tensor, edge_weight: Tensor | None = None) -> Tensor:
        """From ``(N, in_feats)`` to ``(B, in_feats)``. An empty graph reads zero."""
        batch = as_batch(graph, feat, self._in_feats, edge_weight)
        adjacency = batch.adjacency(weight_dtype(feat))
        factors = (adjacency.row_sums() + 1).rsqrt()
        scores = score_rows(feat, self.weight) * factors
        attention = segment_softmax((adjacency.times(scores) + scores) * factors, batch.offsets)
        return segment_outer(feat, attention[:, None], batch.offsets)[:, :, 0]

    def _of_blocks(self, blocks: Tensor, feat: Tensor) -> Tensor:
        """The same for graphs of one size, as dense (B, n, n) and (B, n, C)."""
        factors = (blocks.sum(2, keepdim=True) + 1).rsqrt()
        scores = (feat @ self.weight[:, None]) * factors
        attention = (torch.baddbmm(scores, blocks, scores) * factors).softmax(1)
        return (attention * feat).sum(1)


class InterLevelAttention(_VectorAttention):
    r"""Mixes the levels' readouts by attention (Bandyopadhyay et al., 2020, Eq. 4).

    .. math:: x = X^T \mathrm{softmax}(X \theta)

    Examples
    --------
    >>> InterLevelAttention(16)(torch.randn(2, 3, 16)).shape
    torch.Size([2, 16])
    """

    def forward(self, levels: Tensor) -> Tensor:
        """From ``(B, R, in_feats)`` to ``(B, in_feats)``."""
        if not isinstance(levels, Tensor) or levels.dim() != 3 or levels.shape[2] != self._in_feats:
            raise ValueError(
                f"levels must have shape (graphs, levels, {self._in_feats}). Use torch.stack(readouts, dim=1)."
            )
        return (self._level_weights(levels)[:, :, None] * levels).sum(1)

    def _level_weights(self, levels: Tensor) -> Tensor:
        return (levels @ self.weight).softmax(1)
