"""AttPoolNet, forward and backward, against padded batches and one graph at a time."""

from collections.abc import Iterator
from itertools import product

import torch
from torch import Tensor

from benchmarks.speed import plain_attpool as plain
from benchmarks.speed.contest import OURS, Contender, Contest, agreement, with_backward
from benchmarks.speed.workloads import Batch, Setup
from dglpool.models import AttPoolNet

_TARGETS = {"NCI1": 2, "COLLAB": 2, "DD": 4, "REDDIT-BINARY": 5}
_IN_FEATS = 37


def _contest(setup: Setup, name: str, attention: str, fresh: bool, padded: bool, count: int) -> Contest:
    net = AttPoolNet(_IN_FEATS, 2, attention=attention, activation="relu").to(setup.device, setup.dtype)
    parameters, batches = list(net.parameters()), setup.batches(name, 20, _IN_FEATS, count)
    for batch in () if fresh else batches:
        batch.notes.update(padded=padded and plain.pad(batch), single=plain.one_by_one(batch))

    def classified(readouts: Tensor) -> Tensor:
        return with_backward(net.classifiers(readouts), parameters)

    def singly(batch: Batch) -> Tensor:
        graphs = plain.one_by_one(batch) if fresh else batch.notes["single"]
        return classified(torch.cat([plain.readouts(net, *graph) for graph in graphs], dim=1))

    contenders: dict[str, Contender] = {
        OURS: lambda b: with_backward(net(b.graph, b.feat.detach(), get_details=True).level_logits, parameters),
        "padded": lambda b: classified(plain.readouts(net, *(plain.pad(b) if fresh else b.notes["padded"]))),
        "one graph at a time": singly,
    }
    if not padded:
        del contenders["padded"]
    return Contest(
        f"AttPoolNet {attention}" + ", one batch" * (count == 1),
        setup.label(name),
        batches,
        contenders,
        agreement(contenders, batches[0], share=0.8),
        _TARGETS[name],
        fresh,
        memory=fresh,
        floors={"dense layers only": lambda b: classified(plain.dense_layers_only(net, b.feat.detach(), len(b.sizes)))},
    )


def attpool(setup: Setup) -> Iterator[Contest]:
    for name, attention, fresh in product(_TARGETS, ("local", "global"), (False, True)):
        # On a CPU, padding REDDIT's graphs is so slow that it gets one batch, which shows that it is the slower peer.
        padded = name != "REDDIT-BINARY" or setup.device.type == "cuda"
        yield _contest(setup, name, attention, fresh, padded, 8 if name == "NCI1" else 3)
    yield _contest(setup, "REDDIT-BINARY", "local", True, True, 1)
