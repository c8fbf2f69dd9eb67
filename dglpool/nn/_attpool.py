import dgl
import torch
from torch import Tensor, nn

from dglpool.graph._batch import FlatBatch, MatrixBatch, weight_dtype
from dglpool.graph._convert import as_batch
from dglpool.graph._matrix import Matrix
from dglpool.nn._connect import connect_neighborhoods
from dglpool.nn._pooled import Pooled
from dglpool.nn._select import Selector, score_rows
from dglpool.ops._arguments import checked_choice, checked_count
from dglpool.ops._local_attention import local_attention
from dglpool.ops._segment_softmax import segment_softmax


class AttPool(nn.Module):
    r"""Attention pooling (Huang et al., 2019). The defaults are those of the authors' program.

    It keeps the nodes with the highest attention. With :math:`S` their normalised rows of :math:`\hat A`,

    .. math:: H' = S (\mathrm{att} \odot H), \qquad \hat A' = S \hat A S^T.

    Global attention is the softmax of :math:`s = H w` over each graph. Local attention is

    .. math:: \mathrm{att}_i = c_i \hat A_{ii} e^{|\tau| s_i} / \sum_j \hat A_{ij} e^{|\tau| s_j}.

    Parameters
    ----------
    in_feats : int
        The width of the features.
    ratio : float
        The share of each graph's nodes to keep, above 0 and at most 1.
    attention : {"local", "global"}
    k : int, optional
        Keep this many nodes instead, or all of a smaller graph.
    normalize_input : bool
        Turn the graph into :math:`\hat A`, with one self-loop on each node. Otherwise its weights are :math:`\hat A`.
    normalize_output : bool
        Normalise the pooled adjacency again, without new self-loops.
    assignment : {"column", "softmax"}
        Divide each column of :math:`S` by its sum, or take a softmax over each row's positive entries.
    rounding : {"ceil", "floor"}
        How ``ratio`` times a graph's size is rounded. At least one node is kept.
    local_scale : {"degree", "diagonal"}
        :math:`c_i` is :math:`\sum_j \hat A_{ij}` or :math:`1 / \hat A_{ii}`.

    Examples
    --------
    >>> graph = dgl.batch([dgl.rand_graph(4, 8), dgl.rand_graph(6, 12)])
    >>> AttPool(16)(graph, torch.randn(10, 16)).graph.batch_num_nodes()
    tensor([2, 3])
    """

    def __init__(
        self,
        in_feats: int,
        ratio: float = 0.5,
        *,
        attention: str = "local",
        k: int | None = None,
        normalize_input: bool = True,
        normalize_output: bool = False,
        assignment: str = "column",
        rounding: str = "ceil",
        local_scale: str = "degree",
    ) -> None:
        super().__init__()
        self._in_feats = checked_count("in_feats", in_feats)
        self._select = Selector(ratio, k, rounding)
        self._attention = checked_choice("attention", attention, ("local", "global"))
        self._assignment = checked_choice("assignment", assignment, ("column", "softmax"))
        self._scale_by_degree = checked_choice("local_scale", local_scale, ("degree", "diagonal")) == "degree"
        self._normalize_input, self._normalize_output = normalize_input, normalize_output
        self.weight = nn.Parameter(torch.empty(in_feats))
        self.tau = nn.Parameter(torch.empty(())) if attention == "local" else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        if self.tau is None:
            nn.init.normal_(self.weight)
        else:
            nn.init.uniform_(self.weight, -1, 1)
            nn.init.ones_(self.tau)

    def forward(self, graph: dgl.DGLGraph, feat: Tensor, edge_weight: Tensor | None = None) -> Pooled:
        """Pools ``feat`` of shape ``(N, in_feats)``. ``edge_weight`` is ``(E,)`` and not negative."""
        batch, dtype = as_batch(graph, feat, self._in_feats, edge_weight), weight_dtype(feat)
        adjacency = batch.normalized(dtype) if self._normalize_input else batch.adjacency(dtype)
        attention, ranks = self._attend(batch, adjacency, feat)
        kept = self._select(batch, ranks)
        assignment = self._assign(adjacency.rows(kept.node_ids))
        matrix = connect_neighborhoods(batch, adjacency, assignment, kept)
        pooled = MatrixBatch(kept.sizes, kept.offsets, matrix.normalized() if self._normalize_output else matrix)
        pooled_feat = assignment.times(feat * attention.to(feat.dtype)[:, None])
        return Pooled(
            graph,
            pooled_feat,
            kept.sizes,
            lambda: pooled,
            assignment.transposed_times,
            node_ids=kept.node_ids,
            score=lambda: attention,
        )

    def _attend(self, batch: FlatBatch, adjacency: Matrix, feat: Tensor) -> tuple[Tensor, Tensor]:
        """The attention, and what to rank by: the attention itself can underflow."""
        if self.tau is None:
            scores = score_rows(feat, self.weight)
            return segment_softmax(scores, batch.offsets), scores
        scores = score_rows(feat, self.weight * self.tau.abs())
        weights, indptr, indices, _, symmetric = adjacency
        return local_attention(scores, indptr, indices, weights, self._scale_by_degree, symmetric)

    def _assign(self, rows: Matrix) -> Matrix:
        if self._assignment == "column":
            return rows.column_normalized()
        return rows.with_weights(segment_softmax(rows.weights.masked_fill(rows.weights == 0, -torch.inf), rows.indptr))

    def extra_repr(self) -> str:
        return f"{self._in_feats}, {self._select}, attention={self._attention!r}"
