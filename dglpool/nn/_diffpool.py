import dgl
import torch
from torch import Tensor, nn
from torch.nn import functional

from dglpool.graph._batch import weight_dtype
from dglpool.graph._convert import as_batch
from dglpool.nn._cluster_pool import Clustering, ClusterPool


class DiffPool(ClusterPool):
    r"""Differentiable pooling (Ying et al., 2018), which assigns nodes by a graph convolution, :math:`\hat A X W + b`.

    ``pooled.loss`` is the link loss :math:`\lVert A - P P^T \rVert_F`, divided by the sum of the graphs' squared
    sizes, plus the mean entropy of the rows of :math:`P`.

    Parameters
    ----------
    in_feats, num_clusters
        As in :class:`ClusterPool`.
    assigner : nn.Module, optional
        A DGL layer with ``num_clusters`` outputs to use instead. It gets any ``edge_weight`` as a keyword.

    Examples
    --------
    >>> DiffPool(16, 4)(dgl.rand_graph(10, 30), torch.randn(10, 16)).assignment.shape
    torch.Size([10, 4])
    """

    def __init__(self, in_feats: int, num_clusters: int, *, assigner: nn.Module | None = None) -> None:
        super().__init__(in_feats, num_clusters)
        self.assigner = assigner
        self.linear = nn.Linear(in_feats, num_clusters) if assigner is None else None

    def reset_parameters(self) -> None:
        """Resets the default assigner. Your own keeps its weights."""
        if self.linear is not None:
            self.linear.reset_parameters()

    def assign(self, graph: dgl.DGLGraph, feat: Tensor, edge_weight: Tensor | None) -> Tensor:
        if self.assigner is not None:
            return (
                self.assigner(graph, feat)
                if edge_weight is None
                else self.assigner(graph, feat, edge_weight=edge_weight)
            )
        assert self.linear is not None
        adjacency = as_batch(graph, feat, self._in_feats, edge_weight).normalized(weight_dtype(feat))
        return adjacency.times(functional.linear(feat, self.linear.weight)) + self.linear.bias

    def _loss(self, clustering: Clustering) -> Tensor:
        # |A - P P.T|^2 = |A|^2 - 2 trace(P.T A P) + |P.T P|^2, which needs no N x N matrix.
        squared = (
            clustering.adjacency.weights.square().sum()
            - 2 * clustering.inner_weight().sum()
            + clustering.gram.square().sum()
        )
        link = squared.clamp(min=torch.finfo(squared.dtype).tiny).sqrt() / max(int((clustering.sizes**2).sum()), 1)
        entropy = -(clustering.assignment * clustering.logits.log_softmax(1)).sum() / max(len(clustering.logits), 1)
        return link + entropy
