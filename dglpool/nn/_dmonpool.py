import dgl
import torch
from torch import Tensor, nn

from dglpool.nn._cluster_pool import Clustering, ClusterPool, divide_or_zero


class DMoNPool(ClusterPool):
    r"""Deep modularity networks' pooling (Tsitsulin et al., 2023), which assigns nodes by a linear layer.

    ``pooled.loss`` is the mean over graphs of the negative modularity and the collapse term,

    .. math:: -\frac{1}{2m} \mathrm{tr}\left(P^T \left(A - \frac{d d^T}{2m}\right) P\right)
              + \frac{\sqrt K}{n} \left\lVert \sum_i P_i \right\rVert - 1,

    plus :class:`MinCutPool`'s orthogonality term. The pooled features pass through SELU, and the pooled adjacency
    loses its diagonal and is normalised.

    Parameters
    ----------
    in_feats, num_clusters
        As in :class:`ClusterPool`.
    dropout : float
        Dropout on the assignment's logits.

    Examples
    --------
    >>> DMoNPool(16, 4)(dgl.rand_graph(10, 30), torch.randn(10, 16)).feat.shape
    torch.Size([4, 16])
    """

    _cuts_loops = True

    def __init__(self, in_feats: int, num_clusters: int, *, dropout: float = 0.0) -> None:
        super().__init__(in_feats, num_clusters)
        self.linear, self._dropout = nn.Linear(in_feats, num_clusters), nn.Dropout(dropout)

    def reset_parameters(self) -> None:
        self.linear.reset_parameters()

    def assign(self, graph: dgl.DGLGraph, feat: Tensor, edge_weight: Tensor | None) -> Tensor:
        return self._dropout(self.linear(feat))

    def _activate(self, pooled_feat: Tensor) -> Tensor:
        return torch.selu(pooled_feat)

    def _loss(self, clustering: Clustering) -> Tensor:
        # The rows of P sum to 1, so the rows of P.T A P sum to P.T d and those of P.T P to the cluster sizes.
        degrees, sizes = clustering.blocks.sum(2), clustering.gram.sum(2)
        total = degrees.sum(1)
        modularity = divide_or_zero(clustering.inner_weight() - divide_or_zero(degrees.square().sum(1), total), total)
        collapse = sizes.norm(dim=1) / sizes.sum(1) * self._num_clusters**0.5 - 1
        return clustering.mean(collapse - modularity + clustering.orthogonality_loss())
