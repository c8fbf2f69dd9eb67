"""Baselines without pooling."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dglpool.graph._batch import EdgeListBatch, weight_dtype
from dglpool.models._attpool_net import AttPoolNet
from dglpool.models._gin_layer import GINLayer, RowNorm
from dglpool.models._network import Details, Network, Trace, checked_dropout
from dglpool.ops._arguments import checked_choice, checked_count
from dglpool.ops._segment_sum import segment_sum


class GCN(AttPoolNet):
    """Graph convolutions (Kipf and Welling, 2017), a readout and a classifier: one level of :class:`AttPoolNet`."""

    def __init__(
        self,
        in_feats: int,
        num_classes: int,
        *,
        hidden: int = 64,
        layers: int = 3,
        readout: str = "mean",
        dropout: float = 0.0,
    ) -> None:
        checked_count("layers", layers)
        super().__init__(
            in_feats,
            num_classes,
            hidden=hidden,
            levels=1,
            first_layers=layers,
            readout=readout,
            dropout=dropout,
            average="outputs",
        )


class GIN(Network):
    """The graph isomorphism network (Xu et al., 2019), whose classifier reads the input and every layer.

    ``readout``, ``normalize_readout`` and ``dropout`` are as in :class:`AttPoolNet`.
    """

    def __init__(
        self,
        in_feats: int,
        num_classes: int,
        *,
        hidden: int = 64,
        layers: int = 4,
        readout: str = "sum",
        normalize_readout: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__(in_feats, num_classes)
        self._mean = checked_choice("readout", readout, ("mean", "sum")) == "mean"
        self._dropout = checked_dropout(dropout)
        widths = [in_feats] + [checked_count("hidden", hidden)] * checked_count("layers", layers)
        self.layers = nn.ModuleList(GINLayer(width, hidden, hidden, RowNorm) for width in widths[:-1])
        self.readout_norm = RowNorm(sum(widths)) if normalize_readout else None
        self.classifier = nn.Linear(sum(widths), num_classes)

    def _run(self, batch: EdgeListBatch, feat: Tensor, trace: Trace | None) -> Details:
        adjacency, readouts = batch.adjacency(weight_dtype(feat)), [segment_sum(feat, batch.offsets, self._mean)]
        for layer in self.layers:
            feat = layer(adjacency, feat)
            readouts.append(segment_sum(feat, batch.offsets, self._mean))
        embedding = torch.cat(readouts, dim=1)
        scaled = embedding if self.readout_norm is None else self.readout_norm(embedding)
        logits = self.classifier(functional.dropout(scaled, self._dropout, self.training))
        return Details(logits, logits[None], embedding, logits.new_zeros(()))
