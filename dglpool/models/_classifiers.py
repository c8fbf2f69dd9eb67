import torch
from torch import Tensor, nn


class Classifiers(nn.Module):
    """A two-layer classifier for each level, stacked so that all of them take two batched products."""

    def __init__(self, levels: int, in_feats: int, hidden: int, num_classes: int) -> None:
        super().__init__()
        self.hidden_weight = nn.Parameter(torch.empty(levels, in_feats, hidden))
        self.hidden_bias = nn.Parameter(torch.zeros(levels, 1, hidden))
        self.out_weight = nn.Parameter(torch.empty(levels, hidden, num_classes))
        self.out_bias = nn.Parameter(torch.zeros(levels, 1, num_classes))
        for weight in *self.hidden_weight.detach(), *self.out_weight.detach():
            nn.init.xavier_normal_(weight)

    def forward(self, readouts: Tensor) -> Tensor:
        """From (levels, B, in_feats) to (levels, B, num_classes)."""
        hidden = torch.baddbmm(self.hidden_bias, readouts, self.hidden_weight).relu()
        return torch.baddbmm(self.out_bias, hidden, self.out_weight)
