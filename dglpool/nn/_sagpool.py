import dgl
import torch
from torch import Tensor, nn

from dglpool.graph._batch import weight_dtype
from dglpool.graph._convert import as_batch
from dglpool.nn._select import score_rows
from dglpool.nn._select_pool import SelectPool


class SAGPool(SelectPool):
    r"""Self-attention graph pooling (Lee et al., 2019), which scores nodes by a graph convolution.

    .. math:: s_i = w_0^T x_i + \sum_j A_{ij} w_1^T x_j + b

    Parameters
    ----------
    in_feats, ratio, k
        As in :class:`SelectPool`.
    scorer : nn.Module, optional
        A DGL layer with one output to use instead. It gets ``edge_weight`` as a keyword when there is one.

    Attributes
    ----------
    weight, bias : Tensor or None
        :math:`w_0` and :math:`w_1` as ``(2, in_feats)``, and :math:`b`.

    Examples
    --------
    >>> pool = SAGPool(16, scorer=dgl.nn.GraphConv(16, 1, allow_zero_in_degree=True))
    >>> pool(dgl.rand_graph(10, 30), torch.randn(10, 16)).feat.shape
    torch.Size([5, 16])
    """

    def __init__(
        self, in_feats: int, ratio: float = 0.5, *, k: int | None = None, scorer: nn.Module | None = None
    ) -> None:
        super().__init__(in_feats, ratio, k=k)
        self.scorer = scorer
        self.weight = nn.Parameter(torch.empty(2, in_feats)) if scorer is None else None
        self.bias = nn.Parameter(torch.empty(())) if scorer is None else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Resets the default scorer. Your own keeps its weights."""
        for parameter in self.parameters(recurse=False):
            nn.init.uniform_(parameter, -(self._in_feats**-0.5), self._in_feats**-0.5)

    def score(self, graph: dgl.DGLGraph, feat: Tensor, edge_weight: Tensor | None) -> Tensor:
        if self.scorer is not None:
            return (
                self.scorer(graph, feat) if edge_weight is None else self.scorer(graph, feat, edge_weight=edge_weight)
            )
        assert self.weight is not None
        assert self.bias is not None
        adjacency = as_batch(graph, feat, self._in_feats, edge_weight, signed=True).adjacency(weight_dtype(feat))
        own, sent = score_rows(feat, self.weight).unbind(1)
        return own + adjacency.times(sent) + self.bias
