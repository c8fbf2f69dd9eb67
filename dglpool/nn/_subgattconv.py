from collections.abc import Callable

import dgl
import torch
from torch import Tensor, nn
from torch.nn import functional

from dglpool.graph._batch import EdgeListBatch, weight_dtype
from dglpool.graph._convert import as_edge_list
from dglpool.nn._select import score_rows
from dglpool.ops._arguments import checked_count
from dglpool.ops._list_subtrees import list_subtrees
from dglpool.ops._native import native
from dglpool.ops._sample_subtrees import sample_with_seed, seed_tensor
from dglpool.ops._segment_sum import segment_sum
from dglpool.ops._subtree_attention import subtree_attention
from dglpool.ops._subtree_chords import count_chords, subtree_chords

_EVAL_SEED = 0


class SubGattConv(nn.Module):
    r"""Attention over each node's rooted subtrees (Bandyopadhyay et al., 2020), with ``GATConv``'s arguments.

    With :math:`\hat x_{il}` the concatenated features along subtree :math:`l` of node :math:`i`, padded with zeros,

    .. math:: \alpha_{il} = \mathrm{softmax}_l(\mathrm{LeakyReLU}(a^T W \hat x_{il})), \qquad
              h_i = \sum_l \alpha_{il} W \hat x_{il}.

    Training draws new subtrees on every call. In eval mode a graph always gets the same ones, in any batch.

    Parameters
    ----------
    in_feats, out_feats, num_heads, feat_drop, attn_drop, negative_slope, residual, activation, bias
        As in ``dgl.nn.GATConv``.
    allow_zero_in_degree : bool
        Has no effect: a node alone is one of its own subtrees, so isolated nodes are always fine.
    max_size : int
        The most nodes in a subtree, the paper's ``T``.
    num_samples : int or None
        Subtrees for each node, the paper's ``L``. None attends to every subtree once.
    chords : bool
        Add a learned vector to :math:`W \hat x` for each pair of non-consecutive slots that an edge joins.

    Attributes
    ----------
    weight : Tensor
        :math:`W`, of shape ``(num_heads, out_feats, max_size * in_feats)``.
    attn : Tensor
        :math:`a`, of shape ``(num_heads, out_feats)``.

    Examples
    --------
    >>> SubGattConv(16, 8, num_heads=2)(dgl.rand_graph(10, 30), torch.randn(10, 16)).shape
    torch.Size([10, 2, 8])
    """

    def __init__(
        self,
        in_feats: int,
        out_feats: int,
        num_heads: int = 1,
        feat_drop: float = 0.0,
        attn_drop: float = 0.0,
        negative_slope: float = 0.2,
        residual: bool = False,
        activation: Callable[[Tensor], Tensor] | None = None,
        allow_zero_in_degree: bool = False,
        bias: bool = True,
        *,
        max_size: int = 3,
        num_samples: int | None = 12,
        chords: bool = False,
    ) -> None:
        super().__init__()
        self._in_feats = checked_count("in_feats", in_feats)
        self._max_size = checked_count("max_size", max_size, most=native.max_subtree_size)
        self._num_samples = (
            None if num_samples is None else checked_count("num_samples", num_samples, most=native.max_samples)
        )
        if chords and max_size < 3:
            raise ValueError(f"chords=True needs a max_size of at least 3, but got {max_size}. Set chords=False.")
        shape = (checked_count("num_heads", num_heads), checked_count("out_feats", out_feats))
        self._negative_slope, self._activation = negative_slope, activation
        self._feat_drop, self._attn_drop = nn.Dropout(feat_drop), nn.Dropout(attn_drop)
        self.weight = nn.Parameter(torch.empty(*shape, max_size * in_feats))
        self.attn = nn.Parameter(torch.empty(shape))
        self.chord_weight = nn.Parameter(torch.empty(*shape, count_chords(max_size))) if chords else None
        self.bias = nn.Parameter(torch.empty(shape)) if bias else None
        self.res_fc: nn.Module | None = None
        if residual:
            width = num_heads * out_feats
            self.res_fc = nn.Identity() if in_feats == width else nn.Linear(in_feats, width, bias=False)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        gain = nn.init.calculate_gain("relu")
        for parameter in self.weight, self.attn[:, None], self.chord_weight:
            for head in () if parameter is None else parameter.detach():
                nn.init.xavier_normal_(head, gain)
        if self.bias is not None:
            nn.init.zeros_(self.bias)
        if isinstance(self.res_fc, nn.Linear):
            nn.init.xavier_normal_(self.res_fc.weight, gain)

    def forward(
        self,
        graph: dgl.DGLGraph,
        feat: Tensor,
        edge_weight: None = None,
        get_attention: bool = False,
        *,
        subtrees: Tensor | None = None,
    ) -> Tensor | tuple[Tensor, tuple[Tensor, Tensor]]:
        """From ``(N, in_feats)`` to ``(N, num_heads, out_feats)``.

        ``subtrees`` are your own samples, ``(N, L, max_size)``. With ``get_attention`` the result is
        ``out, (subtrees, weights)``, of shapes ``(M, max_size)`` and ``(M, num_heads)`` and grouped by root.
        """
        if edge_weight is not None:
            raise ValueError("SubGattConv attends to subtrees, not edges, so it takes no edge_weight. Leave it out.")
        batch = as_edge_list(graph, feat, self._in_feats)
        subtrees, offsets = self._subtrees(batch, subtrees)
        if self.training and self._feat_drop.p:
            feat = self._feat_drop(feat)
        out, weights = self._attend(batch, feat, subtrees, offsets)
        if self.bias is not None:
            out = out + self.bias.to(out.dtype)
        if self.res_fc is not None:
            out = out + self.res_fc(feat).view(out.shape)
        if self._activation is not None:
            out = self._activation(out)
        return (out, (subtrees, weights)) if get_attention else out

    def _subtrees(self, batch: EdgeListBatch, samples: Tensor | None) -> tuple[Tensor, Tensor]:
        nodes, device = batch.num_nodes, batch.offsets.device
        if samples is None:
            graph = batch.neighbors()
            if self._num_samples is None:
                return list_subtrees(graph.indptr, graph.indices, self._max_size)
            seed, graphs = (None, None) if self.training else (_EVAL_SEED, batch.offsets)
            samples = sample_with_seed(
                graph.indptr, graph.indices, self._max_size, self._num_samples, seed_tensor(seed, device), graphs
            )
        elif samples.dim() != 3 or samples.shape[::2] != (nodes, self._max_size) or samples.shape[1] == 0:
            raise ValueError(
                f"subtrees must have shape ({nodes}, L, {self._max_size}), but got {tuple(samples.shape)}."
            )
        count = samples.shape[1]
        return samples.to(device).flatten(0, 1), torch.arange(0, nodes * count + 1, count, device=device)

    def _attend(self, batch: EdgeListBatch, feat: Tensor, subtrees: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
        (heads, width), (nodes, in_feats), slots = self.attn.shape, feat.shape, self._max_size
        # W x̂ is a sum over slots, so a subtree's score is a sum of one scalar for each of its nodes.
        directions = torch.bmm(self.attn[:, None], self.weight).view(heads, slots, in_feats).transpose(0, 1)
        scores = score_rows(feat, directions.flatten(0, 1)).view(nodes, slots, heads)
        chords = chord_scores = dropout = None
        if self.chord_weight is not None:
            graph = batch.neighbors()
            chords = subtree_chords(subtrees, graph.indptr, graph.indices).to(self.attn.dtype)
            chord_scores = functional.linear(chords, torch.bmm(self.attn[:, None], self.chord_weight)[:, 0])
        if self.training and self._attn_drop.p:
            dropout = self._attn_drop(feat.new_ones((subtrees.shape[0], heads), dtype=weight_dtype(feat)))
        rest = (scores, subtrees, offsets, chord_scores, dropout, self._negative_slope)

        # The weighted sum goes on whichever side of the one matrix product is narrower.
        if in_feats <= width:
            mixed, weights = subtree_attention(feat, *rest)
            out = _per_head_linear(mixed.flatten(2), self.weight)
        else:
            by_slot = self.weight.view(heads * width, slots, in_feats).transpose(0, 1).flatten(0, 1)
            out, weights = subtree_attention(functional.linear(feat, by_slot).view(nodes, slots, heads, width), *rest)

        if chords is not None and self.chord_weight is not None:
            shares = (weights if dropout is None else weights * dropout)[:, :, None] * chords[:, None]
            out = out + _per_head_linear(segment_sum(shares.to(out.dtype), offsets, False), self.chord_weight)
        return out, weights

    def extra_repr(self) -> str:
        heads, width = self.attn.shape
        return (
            f"{self._in_feats}, {width}, num_heads={heads}, max_size={self._max_size}, num_samples={self._num_samples}"
        )


def _per_head_linear(rows: Tensor, weight: Tensor) -> Tensor:
    """(N, H, D) by (H, K, D) to (N, H, K)."""
    if weight.shape[0] == 1:
        return functional.linear(rows, weight.squeeze(0))
    return torch.bmm(rows.transpose(0, 1), weight.transpose(1, 2)).transpose(0, 1).contiguous()
