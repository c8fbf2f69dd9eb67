"""SubGattConv and a training step of SubGattPoolNet. The peers draw their subtrees with our sampler."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import torch
from torch import Tensor
from torch.nn import functional

import dglpool
from benchmarks.speed import plain_subgatt as plain
from benchmarks.speed.contest import OURS, Contender, Contest, agreement, with_backward
from benchmarks.speed.plain_attpool import padded_adjacency
from benchmarks.speed.workloads import Batch, Setup
from dglpool.graph._convert import edge_list_of

_WIDTH, _IN_FEATS = 128, 37


def _sample(batch: Batch) -> Tensor:
    return dglpool.ops.sample_subtrees(*edge_list_of(batch.graph, batch.feat.device).neighbors()[1:3])


def subgattconv(setup: Setup) -> Iterator[Contest]:
    conv = dglpool.nn.SubGattConv(
        _WIDTH, _WIDTH, activation=partial(functional.leaky_relu, negative_slope=0.2), bias=False
    )
    parameters = list(conv.to(setup.device, setup.dtype).parameters())

    def ours(batch: Batch) -> Tensor:
        return with_backward(conv(batch.graph, batch.feat), [batch.feat, *parameters])

    def peer(way: Callable[..., Tensor]) -> Contender:
        return lambda b: with_backward(way(conv, b.feat, _sample(b)), [b.feat, *parameters])

    def products(batch: Batch) -> Tensor:
        return with_backward(
            functional.linear(batch.notes["mixed"], conv.weight.squeeze(0)), [batch.notes["mixed"], conv.weight]
        )

    for name, fresh in product(("NCI1", "COLLAB", "DD", "REDDIT-BINARY"), (False, True)):
        batches = setup.batches(name, 20, _WIDTH, 8 if name == "NCI1" else 3)
        for batch in batches:
            batch.notes["mixed"] = batch.feat.detach().repeat(1, 3).requires_grad_()
        contest = partial(Contest, data=setup.label(name), batches=batches, fresh=fresh, memory=fresh)
        yield contest(
            "SubGattConv",
            contenders={OURS: ours, "expert": peer(plain.expert)},
            target=2,
            floors={"matrix products": products},
        )
        if not fresh:
            yield contest(
                "SubGattConv against Eq. 1", contenders={OURS: ours, "literal": peer(plain.literal)}, target=10
            )


def _net_contest(setup: Setup, name: str, fresh: bool) -> Contest:
    batches = setup.batches(name, 32, _IN_FEATS, 8 if name == "NCI1" else 3)
    clusters = min(int(batches[0].sizes.median()) // 2, 64)  # As `dglpool train` sizes them.
    net = dglpool.models.SubGattPoolNet(_IN_FEATS, 2, clusters).to(setup.device, setup.dtype)
    # With a rate of zero every step does all its work and both contenders see the same weights.
    optimizer = torch.optim.Adam(net.parameters(), lr=0.0, fused=True)
    for batch in () if fresh else batches:
        batch.notes["padded"] = padded_adjacency(batch, setup.dtype)

    def step(logits: Tensor) -> Tensor:
        optimizer.zero_grad()
        functional.cross_entropy(logits, torch.zeros(len(logits), dtype=torch.int64, device=logits.device)).backward()
        optimizer.step()
        return logits

    def padded(batch: Batch) -> Tensor:
        dense = padded_adjacency(batch, setup.dtype) if fresh else batch.notes["padded"]
        return step(plain.padded_net(net, batch.feat.detach(), [_sample(batch), _sample(batch)], *dense))

    contenders: dict[str, Contender] = {
        OURS: lambda b: step(net(b.graph, b.feat.detach())),
        "padded with expert": padded,
    }
    return Contest(
        "SubGattPoolNet step",
        setup.label(name),
        batches,
        contenders,
        agreement(contenders, batches[0]),
        1.5,
        fresh,
        profile=True,
    )


def subgattpool(setup: Setup) -> Iterator[Contest]:
    for name, fresh in product(("NCI1", "COLLAB", "DD"), (False, True)):
        yield _net_contest(setup, name, fresh)
