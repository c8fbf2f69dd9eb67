import dgl
import torch
from torch import Tensor, nn
from torch.nn import functional

from dglpool.graph._batch import MatrixBatch, weight_dtype
from dglpool.graph._convert import as_batch
from dglpool.graph._matrix import Matrix
from dglpool.nn._connect import connect_neighborhoods
from dglpool.nn._pooled import Pooled
from dglpool.nn._select import Selector, score_rows
from dglpool.ops._aggregate import edge_dot
from dglpool.ops._arguments import checked_count
from dglpool.ops._neighbor_max import neighbor_max
from dglpool.ops._segment_softmax import segment_softmax


class ASAPool(nn.Module):
    r"""Adaptive structure aware pooling (Ranjan et al., 2020).

    Each node's neighbourhood is a cluster, whose members get attention :math:`S` from their elementwise maximum.
    A local-extremum convolution scores the clusters :math:`S X`. The best are kept, gated by the sigmoid of their
    score, and joined by :math:`S A S^T`, where :math:`A` has a self-loop on every node.

    Parameters
    ----------
    in_feats, ratio, k
        As in :class:`SelectPool`.
    dropout : float
        Dropout on the attention.
    negative_slope : float
        Of the leaky ReLU in the attention.
    self_loops : bool
        Keep the diagonal of the pooled adjacency.

    Examples
    --------
    >>> ASAPool(16)(dgl.rand_graph(10, 30), torch.randn(10, 16)).feat.shape
    torch.Size([5, 16])
    """

    def __init__(
        self,
        in_feats: int,
        ratio: float = 0.5,
        *,
        k: int | None = None,
        dropout: float = 0.0,
        negative_slope: float = 0.2,
        self_loops: bool = False,
    ) -> None:
        super().__init__()
        self._in_feats = checked_count("in_feats", in_feats)
        self._select = Selector(ratio, k)
        self._dropout, self._negative_slope, self._self_loops = nn.Dropout(dropout), negative_slope, self_loops
        self.query = nn.Linear(in_feats, in_feats)
        self.attention = nn.Linear(2 * in_feats, 1)
        self.fitness = nn.Linear(in_feats, 3)  # What a cluster sends, subtracts and adds for itself.

    def reset_parameters(self) -> None:
        for layer in self.query, self.attention, self.fitness:
            layer.reset_parameters()

    def forward(self, graph: dgl.DGLGraph, feat: Tensor, edge_weight: Tensor | None = None) -> Pooled:
        """Pools ``feat`` of shape ``(N, in_feats)``. ``edge_weight`` is ``(E,)`` and shapes only the pooled weights."""
        batch = as_batch(graph, feat, self._in_feats, edge_weight, signed=True)
        adjacency = batch.with_loops(weight_dtype(feat))
        members = self._attend(adjacency, feat)
        clusters = members.times(feat)

        sent, subtracted, own = (score_rows(clusters, self.fitness.weight) + self.fitness.bias).unbind(1)
        links = Matrix(torch.ones_like(adjacency.weights), *adjacency[1:])
        fitness = own + links.times(sent) - subtracted * adjacency.indptr.diff()
        kept = self._select(batch, fitness)
        ids, gates = kept.node_ids, fitness.sigmoid()

        assignment = members.rows(ids)
        matrix = connect_neighborhoods(batch, adjacency, assignment, kept)
        pooled = MatrixBatch(kept.sizes, kept.offsets, matrix if self._self_loops else matrix.without_loops())
        pooled_feat = clusters.index_select(0, ids) * gates.index_select(0, ids).to(feat.dtype)[:, None]
        return Pooled(
            graph,
            pooled_feat,
            kept.sizes,
            lambda: pooled,
            assignment.transposed_times,
            node_ids=ids,
            score=lambda: gates,
        )

    def _attend(self, adjacency: Matrix, feat: Tensor) -> Matrix:
        indptr, indices = adjacency.indptr, adjacency.indices
        # The query is only ever multiplied by one vector, so the two linear maps fold into one.
        for_query, for_member = self.attention.weight.view(2, -1)
        offset = (self.query.bias * for_query).sum() + self.attention.bias
        by_cluster = score_rows(neighbor_max(feat, indptr, indices), for_query @ self.query.weight) + offset
        by_member, ones = score_rows(feat, for_member), torch.ones_like(by_cluster)
        # A dot product with ones adds the two ends of each edge, with a gradient that repeats exactly.
        scores = edge_dot(torch.stack([by_cluster, ones], 1), torch.stack([ones, by_member], 1), indptr, indices)
        return adjacency.with_weights(
            self._dropout(segment_softmax(functional.leaky_relu(scores, self._negative_slope), indptr))
        )

    def extra_repr(self) -> str:
        return f"{self._in_feats}, {self._select}"
