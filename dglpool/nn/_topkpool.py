import dgl
import torch
from torch import Tensor, nn

from dglpool.nn._select import score_rows
from dglpool.nn._select_pool import SelectPool
from dglpool.ops._unit_rows import unit_rows


class TopKPool(SelectPool):
    r"""Graph U-Net's pooling (Gao and Ji, 2019), which scores nodes by :math:`X p / \lVert p \rVert`.

    The parameters are :class:`SelectPool`'s, and ``weight`` is :math:`p`.

    Examples
    --------
    >>> TopKPool(16, k=3)(dgl.rand_graph(10, 30), torch.randn(10, 16)).feat.shape
    torch.Size([3, 16])
    """

    def __init__(self, in_feats: int, ratio: float = 0.5, *, k: int | None = None) -> None:
        super().__init__(in_feats, ratio, k=k)
        self.weight = nn.Parameter(torch.empty(in_feats))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.uniform_(self.weight, -(self._in_feats**-0.5), self._in_feats**-0.5)

    def score(self, graph: dgl.DGLGraph, feat: Tensor, edge_weight: Tensor | None) -> Tensor:
        return score_rows(feat, unit_rows(self.weight))
