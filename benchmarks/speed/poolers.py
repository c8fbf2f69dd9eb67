"""Each further pooler, forward and backward, against PyTorch Geometric's. Both sides build the pooled adjacency."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn
from torch_geometric import nn as pyg
from torch_geometric.utils import to_dense_adj, to_dense_batch

import dglpool
from benchmarks.speed.contest import OURS, Contender, Contest, agreement, with_backward
from benchmarks.speed.workloads import Batch, Setup

_WIDTH, _CLUSTERS = 64, 16
# From a batch to the pooled features and the auxiliary loss.
Peer = Callable[[Batch], tuple[Tensor, Tensor | None]]


def _copy(ours: Tensor, *theirs: Tensor) -> None:
    ours.detach().copy_(torch.cat([each.detach().flatten() for each in theirs]).view_as(ours))


def _selecting(kind: str) -> tuple[nn.Module, nn.Module, dict[str, Peer]]:
    ours, theirs = getattr(dglpool.nn, kind)(_WIDTH), getattr(pyg, f"{kind}ing")(_WIDTH)
    if kind == "TopKPool":
        _copy(ours.weight, theirs.select.weight)
    else:
        nn.init.ones_(theirs.select.weight)
    if kind == "SAGPool":
        _copy(ours.weight, theirs.gnn.lin_root.weight, theirs.gnn.lin_rel.weight)
        _copy(ours.bias, theirs.gnn.lin_rel.bias)
    if kind == "ASAPool":
        score = theirs.gnn_score
        ours.query.load_state_dict(theirs.lin.state_dict())
        ours.attention.load_state_dict(theirs.att.state_dict())
        _copy(ours.fitness.weight, score.lin1.weight, score.lin2.weight, score.lin3.weight)
        _copy(ours.fitness.bias, score.lin1.bias, torch.zeros(1), score.lin3.bias)
    return ours, theirs, {"PyG": lambda b: (theirs(b.feat, b.edges, batch=b.graph_ids)[0], None)}


def _soft(kind: str) -> tuple[nn.Module, nn.Module, dict[str, Peer]]:
    ours = getattr(dglpool.nn, kind)(_WIDTH, _CLUSTERS)
    theirs = {"DiffPool": pyg.GCNConv, "MinCutPool": nn.Linear, "DMoNPool": pyg.DMoNPooling}[kind](_WIDTH, _CLUSTERS)
    linear = theirs.mlp.lins[0] if kind == "DMoNPool" else theirs
    _copy(ours.linear.weight, getattr(linear, "lin", linear).weight)
    _copy(ours.linear.bias, linear.bias)

    def peer(batch: Batch) -> tuple[Tensor, Tensor]:
        (feat, mask), adjacency = (
            to_dense_batch(batch.feat, batch.graph_ids),
            to_dense_adj(batch.edges, batch.graph_ids),
        )
        if kind == "DMoNPool":
            _, pooled, _, *losses = theirs(feat, adjacency, mask)
        elif kind == "MinCutPool":
            pooled, _, *losses = pyg.dense_mincut_pool(feat, adjacency, theirs(feat), mask)
        else:
            logits, _ = to_dense_batch(theirs(batch.feat, batch.edges), batch.graph_ids)
            pooled, _, *losses = pyg.dense_diff_pool(feat, adjacency, logits, mask)
        return pooled, sum(losses[1:], losses[0])

    return ours, theirs, {"PyG": peer}


def _contest(setup: Setup, kind: str, name: str, graphs: int, fresh: bool, target: float | None) -> Contest:
    soft = kind in ("DiffPool", "MinCutPool", "DMoNPool")
    ours, theirs, peers = (_soft if soft else _selecting)(kind)
    own_weights, their_weights = (list(module.to(setup.device).parameters()) for module in (ours, theirs))

    def run_ours(batch: Batch) -> Tensor:
        pooled = ours(batch.graph if fresh else batch.flat, batch.feat)
        batch.notes["adjacency"] = (pooled.graph, pooled.edge_weight) if fresh else pooled._batch
        return with_backward(pooled.feat, [batch.feat, *own_weights], pooled.loss)

    def run_peer(peer: Peer) -> Contender:
        def run(batch: Batch) -> Tensor:
            feat, loss = peer(batch)
            return with_backward(feat, [batch.feat, *their_weights], loss)

        return run

    too_large_to_pad = soft and name == "DD" and graphs > 20
    contenders = {OURS: run_ours, **{label: run_peer(peer) for label, peer in peers.items() if not too_large_to_pad}}
    batches = setup.batches(name, graphs, _WIDTH)
    # PyG ranks after its tanh or sigmoid, so it orders saturated scores otherwise.
    check = agreement(contenders, batches[0], share=1 if soft else 0.8)
    return Contest(kind, setup.label(name), batches, contenders, check, target, fresh, memory=graphs > 20)


def poolers(setup: Setup) -> Iterator[Contest]:
    sizes = [("NCI1", 20), ("NCI1", 512), ("DD", 20), ("DD", 512)]
    targets = {"TopKPool": [3] * 4, "SAGPool": [3] * 4, "ASAPool": [2] * 4}
    targets |= dict.fromkeys(["DiffPool", "MinCutPool", "DMoNPool"], [None, 3, 5, None])
    for kind, wanted in targets.items() if setup.dtype == torch.float32 else ():
        for (name, graphs), target in zip(sizes, wanted, strict=True):
            yield _contest(setup, kind, name, graphs, False, target)
            if graphs == 20:
                yield _contest(setup, kind, name, graphs, True, 1.3)
