"""AttPoolNet as a skilled user would write it in plain PyTorch, on dense matrices, with our network's weights."""

import torch
from torch import Tensor

from benchmarks.speed.workloads import Batch
from dglpool.models import AttPoolNet
from dglpool.nn import AttPool

_EPS = 1e-10


def padded_adjacency(batch: Batch, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    """(B, N, N) and the (B, N) mask of real nodes."""
    mask = torch.arange(int(batch.sizes.max()), device=batch.device) < batch.sizes[:, None]
    adjacency = torch.zeros(*mask.shape, mask.shape[1], device=batch.device, dtype=dtype)
    graph = batch.graph_ids[batch.edges[0]]
    sources, targets = batch.edges - batch.offsets[graph]
    adjacency[graph, targets, sources] = 1
    return adjacency, mask


def pad_rows(rows: Tensor, mask: Tensor) -> Tensor:
    return rows.new_zeros(*mask.shape, rows.shape[1]).index_put_((mask,), rows)


def _normalized(adjacency: Tensor) -> Tensor:
    scale = adjacency.sum(2).clamp(min=1).rsqrt()
    return adjacency.mul_(scale[:, :, None]).mul_(scale[:, None, :])


def pad(batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
    adjacency, mask = padded_adjacency(batch, batch.feat.dtype)
    adjacency.diagonal(dim1=1, dim2=2).copy_(mask)
    return pad_rows(batch.feat.detach(), mask), _normalized(adjacency), mask


def one_by_one(batch: Batch) -> list[tuple[Tensor, Tensor, Tensor]]:
    graphs, edges = [], batch.edges.split(batch.graph.batch_num_edges().tolist(), dim=1)
    for feat, (sources, targets), first in zip(
        batch.feat.detach().split(batch.sizes.tolist()), edges, batch.offsets, strict=False
    ):
        adjacency = torch.eye(len(feat), device=feat.device, dtype=feat.dtype)
        adjacency[targets - first, sources - first] = 1
        graphs.append((feat[None], _normalized(adjacency[None]), feat.new_ones(1, len(feat), dtype=torch.bool)))
    return graphs


def _pool(pool: AttPool, hidden: Tensor, adjacency: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    scores = hidden @ pool.weight
    if pool.tau is None:
        attention = scores.masked_fill(~mask, -torch.inf).softmax(1)
    else:
        scores = (scores * pool.tau.abs()).masked_fill(~mask, -torch.inf)
        exps = (scores - scores.amax(1, keepdim=True)).exp()
        totals = (adjacency @ exps[..., None])[..., 0] + _EPS
        attention = adjacency.sum(2) * adjacency.diagonal(dim1=1, dim2=2) * exps / totals
    k = (mask.sum(1) + 1) // 2
    kept = attention.detach().masked_fill(~mask, -1).topk(int(k.max())).indices
    mask = torch.arange(kept.shape[1], device=hidden.device) < k[:, None]
    rows = adjacency[torch.arange(len(adjacency), device=hidden.device)[:, None], kept] * mask[..., None]
    rows = rows / (rows.sum(1, keepdim=True) + _EPS)
    return rows @ (attention[..., None] * hidden), rows @ adjacency @ rows.mT, mask


def readouts(net: AttPoolNet, hidden: Tensor, adjacency: Tensor, mask: Tensor) -> Tensor:
    """(levels, B, hidden), for the network's own classifiers."""
    results = []
    for level, convs in enumerate([net.first, *([conv] for conv in net.convs)]):
        if level:
            hidden, adjacency, mask = _pool(net.pools[level - 1], hidden, adjacency, mask)
        for conv in convs:
            hidden = conv(adjacency @ hidden).relu()
        hidden = hidden * mask[..., None]
        results.append(hidden.sum(1) / mask.sum(1, keepdim=True))
    return torch.stack(results)


def dense_layers_only(net: AttPoolNet, hidden: Tensor, graphs: int) -> Tensor:
    """The same linear layers on unpadded rows, with no graph work at all."""
    results = []
    for convs in net.first, *([conv] for conv in net.convs):
        for conv in convs:
            hidden = conv(hidden).relu()
        results.append(hidden[:graphs])
        hidden = hidden[: max(graphs, (len(hidden) + 1) // 2)]
    return torch.stack(results)
