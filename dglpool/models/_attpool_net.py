import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from dglpool import nn as layers
from dglpool.graph._batch import EdgeListBatch, MatrixBatch, weight_dtype
from dglpool.models._classifiers import Classifiers
from dglpool.models._clusters import cluster_counts
from dglpool.models._gin_layer import GINLayer, RowNorm
from dglpool.models._network import Details, Network, Trace, checked_dropout
from dglpool.ops._arguments import checked_choice, checked_count
from dglpool.ops._segment_sum import segment_sum

SELECT_POOLERS = {"topk": layers.TopKPool, "sag": layers.SAGPool, "asap": layers.ASAPool}
CLUSTER_POOLERS = {"diffpool": layers.DiffPool, "mincut": layers.MinCutPool, "dmon": layers.DMoNPool}
_SLOPES = {"relu": 0.0, "leaky_relu": 0.1}


class AttPoolNet(Network):
    """Graph convolutions and pooling in turn, with a classifier on every level (Huang et al., 2019).

    The defaults are the authors' network. The logits are the logarithm of the mean of the levels' softmaxes.

    Parameters
    ----------
    in_feats, num_classes : int
    attention, ratio, assignment, rounding, local_scale, normalize_output
        As in :class:`dglpool.nn.AttPool`.
    pooler : {"attpool", "topk", "sag", "asap", "diffpool", "mincut", "dmon"}
        Another pooler, with all else equal. Its result gets self-loops and is normalised for the next convolution.
    num_clusters : int or sequence of int
        For the last three poolers: the second level's size, scaled by ``ratio`` from there on, or one for each pooling.
    auxiliary_weight : float
        Scales the poolers' own losses in ``details.loss``.
    hidden, levels : int
    first_layers : int
        Convolutions in the first level. Each other level has one.
    first_conv : {"gcn", "gin"}
        Their kind. The GIN layers have batch normalisation.
    activation : {"relu", "leaky_relu"}, optional
        By default leaky ReLU (slope 0.1) with global attention, and otherwise ReLU.
    readout : {"mean", "sum"}
    normalize_readout : bool
        Batch normalisation before the classifiers, without which sums over large graphs saturate them.
    dropout : float
        On the readouts.
    classify_levels : bool
        If False, only the last level has a classifier.
    average : {"softmax", "outputs"}
        Average the levels' outputs instead, for regression or independent targets.

    Examples
    --------
    >>> import dgl
    >>> AttPoolNet(7, 2)(dgl.batch([dgl.rand_graph(9, 20), dgl.rand_graph(5, 8)]), torch.randn(14, 7)).shape
    torch.Size([2, 2])
    """

    def __init__(
        self,
        in_feats: int,
        num_classes: int,
        *,
        attention: str = "local",
        ratio: float = 0.5,
        assignment: str = "column",
        rounding: str = "ceil",
        local_scale: str = "degree",
        normalize_output: bool = False,
        pooler: str = "attpool",
        num_clusters: int | Sequence[int] | None = None,
        auxiliary_weight: float = 1.0,
        hidden: int = 64,
        levels: int = 4,
        first_layers: int = 3,
        first_conv: str = "gcn",
        activation: str | None = None,
        readout: str = "mean",
        normalize_readout: bool = False,
        dropout: float = 0.0,
        classify_levels: bool = True,
        average: str = "softmax",
    ) -> None:
        super().__init__(in_feats, num_classes)
        poolings = checked_count("levels", levels) - 1
        inputs = [in_feats] + [checked_count("hidden", hidden)] * (checked_count("first_layers", first_layers) - 1)
        self._slope = _SLOPES[
            checked_choice("activation", activation or ("leaky_relu" if attention == "global" else "relu"), _SLOPES)
        ]
        self._mean = checked_choice("readout", readout, ("mean", "sum")) == "mean"
        self._average_softmax = checked_choice("average", average, ("softmax", "outputs")) == "softmax"
        self._uses_gin = checked_choice("first_conv", first_conv, ("gcn", "gin")) == "gin"
        self._renormalize = (
            checked_choice("pooler", pooler, ("attpool", *SELECT_POOLERS, *CLUSTER_POOLERS)) != "attpool"
        )
        self._dropout, self._classify_levels, self._auxiliary_weight = (
            checked_dropout(dropout),
            classify_levels,
            float(auxiliary_weight),
        )

        self.first = nn.ModuleList(
            GINLayer(width, hidden, hidden, RowNorm) if self._uses_gin else _conv(width, hidden) for width in inputs
        )
        if pooler in CLUSTER_POOLERS:
            pools: list[nn.Module] = [
                CLUSTER_POOLERS[pooler](hidden, count) for count in cluster_counts(num_clusters, poolings, ratio)
            ]
        elif pooler in SELECT_POOLERS:
            pools = [SELECT_POOLERS[pooler](hidden, ratio) for _ in range(poolings)]
        else:
            options: dict[str, Any] = {
                "attention": attention,
                "assignment": assignment,
                "rounding": rounding,
                "local_scale": local_scale,
            }
            pools = [
                layers.AttPool(hidden, ratio, normalize_input=False, normalize_output=normalize_output, **options)
                for _ in range(poolings)
            ]
        self.pools = nn.ModuleList(pools)
        self.convs = nn.ModuleList(_conv(hidden, hidden) for _ in pools)
        classified = levels if classify_levels else 1
        self.readout_norm = RowNorm(classified * hidden) if normalize_readout else None
        self.classifiers = Classifiers(classified, hidden, 100, num_classes)

    def _run(self, batch: EdgeListBatch, feat: Tensor, trace: Trace | None) -> Details:
        dtype = weight_dtype(feat)
        level = MatrixBatch(batch.sizes, batch.offsets, batch.normalized(dtype))
        for conv in self.first:
            feat = conv(batch.adjacency(dtype), feat) if self._uses_gin else self._convolve(conv, level, feat)
        readouts, loss = [segment_sum(feat, level.offsets, self._mean)], feat.new_zeros((), dtype=dtype)
        for pool, conv in zip(self.pools, self.convs, strict=True):
            pooled = pool(level, feat)
            level = pooled._batch
            if self._renormalize:
                level = MatrixBatch(level.sizes, level.offsets, level.normalized(dtype))
                loss = loss + self._auxiliary_weight * pooled.loss
            feat = self._convolve(conv, level, pooled.feat)
            readouts.append(segment_sum(feat, level.offsets, self._mean))
            if trace:
                trace.poolings.append(pooled)

        readouts = readouts if self._classify_levels else readouts[-1:]
        embedding = torch.cat(readouts, dim=1)
        scaled = embedding if self.readout_norm is None else self.readout_norm(embedding)
        stacked = scaled.unflatten(1, (len(readouts), -1)).transpose(0, 1)
        level_logits = self.classifiers(
            functional.dropout(stacked, self._dropout, self.training) if self._dropout else stacked
        )
        if self._average_softmax:
            logits = level_logits.log_softmax(2).logsumexp(0) - math.log(len(level_logits))
        else:
            logits = level_logits.mean(0)
        return Details(logits, level_logits, embedding, loss)

    def _convolve(self, conv: Any, level: MatrixBatch, feat: Tensor) -> Tensor:
        hidden = conv(level.matrix.times(feat))
        return functional.leaky_relu_(hidden, self._slope) if self._slope else hidden.relu_()


def _conv(in_feats: int, out_feats: int) -> nn.Linear:
    linear = nn.Linear(in_feats, out_feats)
    nn.init.xavier_normal_(linear.weight)
    nn.init.zeros_(linear.bias)
    return linear
