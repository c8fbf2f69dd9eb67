from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from dglpool.graph._batch import EdgeListBatch, weight_dtype
from dglpool.models._clusters import cluster_counts
from dglpool.models._gin_layer import GINLayer, RowNorm, ScaleShift
from dglpool.models._network import Details, Network, Trace, checked_dropout
from dglpool.nn import InterLevelAttention, IntraLevelAttention, SubGattConv
from dglpool.nn._connect import connect_clusters, normalize_blocks
from dglpool.ops._arguments import checked_count
from dglpool.ops._segment_matmul import segment_outer
from dglpool.ops._unit_rows import unit_rows


class SubGattPoolNet(Network):
    """Subgraph attention, soft pooling, and attention within and across levels (Bandyopadhyay et al., 2020).

    The defaults follow the paper's text.

    Parameters
    ----------
    in_feats, num_classes : int
    num_clusters : int or sequence of int
        The second level's size, scaled by ``ratio`` from there on, or the size of each level after the first.
    hidden : int
        The paper's ``K``.
    levels : int, optional
        The paper's ``R``, the input graph included. By default 3, or what ``num_clusters`` lists.
    ratio : float
    max_size, num_samples, chords
        As in :class:`dglpool.nn.SubGattConv`.
    input_layers : int
        GIN layers before the subgraph attention.
    batch_norm : bool
        Give those layers batch normalisation.
    subgatt_layers : int
        Layers for the first level's embedding, and as many for its assignment.
    outer_activation : bool
        A leaky ReLU after each of them.
    embed_layers, assign_layers : int
        GIN layers on each pooled level.
    normalize_adjacency, scale_shift : bool
        Those layers use the normalised adjacency; they have a learned scale and shift.
    dropout : float
        On the inputs of the pooled levels' GIN layers.
    subgraph_attention, level_attention : bool
        The paper's ablations. Without the first, GIN layers stand in; without the second, the classifier reads the
        mean of the last level.

    Examples
    --------
    >>> import dgl
    >>> SubGattPoolNet(7, 2, 4)(dgl.batch([dgl.rand_graph(9, 20), dgl.rand_graph(5, 8)]), torch.randn(14, 7)).shape
    torch.Size([2, 2])
    """

    def __init__(
        self,
        in_feats: int,
        num_classes: int,
        num_clusters: int | Sequence[int],
        *,
        hidden: int = 128,
        levels: int | None = None,
        ratio: float = 0.5,
        max_size: int = 3,
        num_samples: int | None = 12,
        chords: bool = False,
        input_layers: int = 0,
        batch_norm: bool = False,
        subgatt_layers: int = 1,
        outer_activation: bool = True,
        embed_layers: int = 1,
        assign_layers: int = 1,
        normalize_adjacency: bool = False,
        scale_shift: bool = False,
        dropout: float = 0.0,
        subgraph_attention: bool = True,
        level_attention: bool = True,
    ) -> None:
        super().__init__(in_feats, num_classes)
        if levels is None:
            levels = len(num_clusters) + 1 if isinstance(num_clusters, Sequence) else 3
        counts = cluster_counts(num_clusters, checked_count("levels", levels, least=2) - 1, ratio)
        depths = {
            "hidden": hidden,
            "subgatt_layers": subgatt_layers,
            "embed_layers": embed_layers,
            "assign_layers": assign_layers,
        }
        for name, value in depths.items():
            checked_count(name, value)
        self._normalize_adjacency, self._dropout = normalize_adjacency, checked_dropout(dropout)

        widths = [in_feats] + [hidden] * checked_count("input_layers", input_layers, least=0)
        self.inputs = nn.ModuleList(
            GINLayer(width, hidden, hidden, RowNorm if batch_norm else None) for width in widths[:-1]
        )
        activation = partial(functional.leaky_relu, negative_slope=0.2) if outer_activation else None

        def first_level(out_feats: int) -> nn.ModuleList:
            return nn.ModuleList(
                SubGattConv(
                    before,
                    after,
                    activation=activation,
                    bias=False,
                    max_size=max_size,
                    num_samples=num_samples,
                    chords=chords,
                )
                if subgraph_attention
                else GINLayer(before, hidden, after)
                for before, after in pairwise([widths[-1], *[hidden] * (subgatt_layers - 1), out_feats])
            )

        def pooled_level(depth: int, out_feats: int, logits: bool) -> nn.ModuleList:
            layer = partial(GINLayer, hidden, hidden, norm=ScaleShift if scale_shift else None)
            return nn.ModuleList([*(layer(hidden) for _ in range(depth - 1)), layer(out_feats, logits=logits)])

        # Assigning to one cluster has nothing to learn, so it gets no layers.
        self.embed = nn.ModuleList(
            [first_level(hidden), *(pooled_level(embed_layers, hidden, False) for _ in counts[1:])]
        )
        self.assign = nn.ModuleList(
            nn.ModuleList() if count == 1 else pooled_level(assign_layers, count, True) if level else first_level(count)
            for level, count in enumerate(counts)
        )
        self.intra = IntraLevelAttention(hidden) if level_attention else None
        self.inter = InterLevelAttention(hidden) if level_attention and len(counts) > 1 else None
        self.classifier = nn.Linear(hidden, num_classes)

    def _run(self, batch: EdgeListBatch, feat: Tensor, trace: Trace | None) -> Details:
        adjacency = batch.adjacency(weight_dtype(feat))
        for layer in self.inputs:
            feat = layer(adjacency, feat)
        embedded = self._first_level(self.embed[0], batch, feat, trace)
        assignment = _softmax_or_ones(self.assign[0], self._first_level(self.assign[0], batch, feat, None))
        feat = unit_rows(segment_outer(assignment, embedded, batch.offsets))
        levels = [(connect_clusters(adjacency, assignment, batch.offsets), feat)]
        assignments = [assignment]

        for embed, assign in list(zip(self.embed, self.assign, strict=True))[1:]:
            blocks, feat = levels[-1]
            seen = normalize_blocks(blocks) if self._normalize_adjacency else blocks
            assignment = _softmax_or_ones(assign, self._pooled_level(assign, seen, feat))
            feat = unit_rows(assignment.mT @ self._pooled_level(embed, seen, feat))
            levels.append((assignment.mT @ blocks @ assignment, feat))
            assignments.append(assignment)

        embedding = self._read_out(levels, trace)
        if not batch.sizes.all():
            embedding = embedding * (batch.offsets.diff() > 0)[:, None]
        if trace:
            trace.poolings += [assignment.flatten(0, -2) for assignment in assignments]
        logits = self.classifier(embedding)
        return Details(logits, logits[None], embedding, logits.new_zeros(()))

    def _first_level(self, stack: nn.Module, batch: EdgeListBatch, feat: Tensor, trace: Trace | None) -> Tensor:
        for layer in stack.children():
            if isinstance(layer, SubGattConv):
                feat, subtrees = layer(batch, feat, get_attention=True)
                if trace and trace.subtrees is None:
                    trace.subtrees = subtrees
            else:
                feat = layer(batch.adjacency(weight_dtype(feat)), feat)
            feat = unit_rows(feat.flatten(1))
        return feat

    def _pooled_level(self, stack: nn.Module, blocks: Tensor, feat: Tensor) -> Tensor:
        for layer in stack.children():
            feat = layer(blocks, functional.dropout(feat, self._dropout, self.training))
        return feat

    def _read_out(self, levels: list[tuple[Tensor, Tensor]], trace: Trace | None) -> Tensor:
        if self.intra is None:
            return levels[-1][1].mean(1)
        readouts = torch.stack([self.intra._of_blocks(blocks, feat) for blocks, feat in levels], dim=1)
        if self.inter is None:
            return readouts[:, 0]
        if trace:
            trace.level_weights = self.inter._level_weights(readouts)
        return self.inter(readouts)


def _softmax_or_ones(stack: nn.Module, logits: Tensor) -> Tensor:
    return logits.softmax(-1) if list(stack.children()) else torch.ones_like(logits[..., :1])
