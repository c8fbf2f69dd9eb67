"""What the networks have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import dgl
from torch import Tensor, nn

from dglpool.graph._batch import EdgeListBatch
from dglpool.graph._convert import as_edge_list
from dglpool.ops._arguments import checked_count


class Details(NamedTuple):
    """What a network returns with ``get_details=True``."""

    logits: Tensor
    """``(B, classes)``."""
    level_logits: Tensor
    """``(classifiers, B, classes)``. Train on the mean of their losses."""
    embedding: Tensor
    """``(B, features)``, what the classifiers read."""
    loss: Tensor
    """The poolers' auxiliary loss, to be added to yours; zero where there is none."""


@dataclass
class Trace:
    """What a forward pass chose, level by level, for explanations."""

    poolings: list[Any]  # A Pooled, or a dense assignment of shape (nodes, clusters).
    subtrees: tuple[Tensor, Tensor] | None = None
    level_weights: Tensor | None = None


class Network(nn.Module, ABC):
    def __init__(self, in_feats: int, num_classes: int) -> None:
        super().__init__()
        self._in_feats = checked_count("in_feats", in_feats)
        checked_count("num_classes", num_classes)

    def forward(self, graph: dgl.DGLGraph, feat: Tensor, get_details: bool = False) -> Tensor | Details:
        """From a batch and ``(N, in_feats)`` features to ``(B, num_classes)`` logits, or to :class:`Details`."""
        details = self._run(as_edge_list(graph, feat, self._in_feats), feat, None)
        return details if get_details else details.logits

    @abstractmethod
    def _run(self, batch: EdgeListBatch, feat: Tensor, trace: Trace | None) -> Details: ...


def checked_dropout(dropout: float) -> float:
    if not isinstance(dropout, int | float) or not 0 <= dropout < 1:
        raise ValueError(f"dropout must be at least 0 and below 1, but got {dropout!r}.")
    return dropout
