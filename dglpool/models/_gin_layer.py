"""The GIN layer (Xu et al., 2019), on sparse rows or dense blocks."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dglpool.graph._matrix import Matrix


class RowNorm(nn.BatchNorm1d):
    """Batch normalisation that uses its running statistics on a batch too small to have a variance."""

    def forward(self, rows: Tensor) -> Tensor:
        if len(rows) > 1:
            return super().forward(rows)
        return functional.batch_norm(rows, self.running_mean, self.running_var, self.weight, self.bias, eps=self.eps)


class ScaleShift(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.ones(width)), nn.Parameter(torch.zeros(width))

    def forward(self, rows: Tensor) -> Tensor:
        return torch.addcmul(self.bias, rows, self.weight)


class GINLayer(nn.Module):
    """``MLP((1 + eps) x + A x)``. As the last layer of an assignment it gives logits, with no final ReLU."""

    def __init__(
        self, in_feats: int, hidden: int, out_feats: int, norm: type[nn.Module] | None = None, *, logits: bool = False
    ) -> None:
        super().__init__()
        self.eps = nn.Parameter(torch.zeros(()))
        layers = [nn.Linear(in_feats, hidden), norm(hidden) if norm else None, nn.ReLU(), nn.Linear(hidden, out_feats)]
        if not logits:
            layers += [norm(out_feats) if norm else None, nn.ReLU()]
        self.mlp = nn.Sequential(*(layer for layer in layers if layer is not None))

    def forward(self, adjacency: Matrix | Tensor, feat: Tensor) -> Tensor:
        neighbors = torch.bmm(adjacency, feat) if isinstance(adjacency, Tensor) else adjacency.times(feat)
        return self.mlp(torch.addcmul(neighbors, feat, 1 + self.eps))
