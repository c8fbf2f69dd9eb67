import dgl
from torch import Tensor, nn

from dglpool.nn._cluster_pool import Clustering, ClusterPool, divide_or_zero


class MinCutPool(ClusterPool):
    r"""Pooling by a relaxed minimum cut (Bianchi et al., 2020), which assigns nodes by a linear layer.

    ``pooled.loss`` is the mean over graphs of

    .. math:: -\frac{\mathrm{tr}(P^T A P)}{\mathrm{tr}(P^T D P)}
              + \left\lVert \frac{P^T P}{\lVert P^T P \rVert_F} - \frac{I}{\sqrt K} \right\rVert_F.

    The pooled adjacency loses its diagonal and is normalised. The parameters are :class:`ClusterPool`'s.

    Examples
    --------
    >>> import torch
    >>> MinCutPool(16, 4)(dgl.rand_graph(10, 30), torch.randn(10, 16)).graph.num_edges()
    12
    """

    _cuts_loops = True

    def __init__(self, in_feats: int, num_clusters: int) -> None:
        super().__init__(in_feats, num_clusters)
        self.linear = nn.Linear(in_feats, num_clusters)

    def reset_parameters(self) -> None:
        self.linear.reset_parameters()

    def assign(self, graph: dgl.DGLGraph, feat: Tensor, edge_weight: Tensor | None) -> Tensor:
        return self.linear(feat)

    def _loss(self, clustering: Clustering) -> Tensor:
        volume = clustering.sum_by_graph(clustering.adjacency.row_sums() * clustering.assignment.square().sum(1))
        return clustering.mean(clustering.orthogonality_loss() - divide_or_zero(clustering.inner_weight(), volume))
