"""Checks that contenders agree, then times them in turn."""

import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from benchmarks.memory import peak_megabytes
from benchmarks.speed.workloads import Batch

OURS = "dglpool"
CASE = ["work", "data", "graphs", "batches", "dtype", "threads"]  # The columns that tell contests apart.
_PATIENCE_SECONDS = 8  # A contender that has used this much gets no further round.
_PRODUCTS = ("aten::mm", "aten::addmm", "aten::bmm", "aten::baddbmm", "aten::addmv")
Contender = Callable[[Batch], Any]


@dataclass
class Contest:
    work: str
    data: str
    batches: list[Batch]
    contenders: dict[str, Contender]  # Each returns a tensor to compare, unless `check` is given.
    check: Callable[[], None] | None = None
    target: float | None = None  # Against the fastest peer, on two CPU threads in float32.
    fresh: bool = False
    memory: bool = False
    profile: bool = False  # Also report our share of time in matrix products.
    # Lower bounds, which compute something else and are not peers.
    floors: dict[str, Contender] = field(default_factory=dict)


def with_backward(out: Tensor, leaves: Iterable[Tensor], loss: Tensor | None = None) -> Tensor:
    """Any tensor of the right shape serves as the output's gradient, so the output itself does."""
    outputs = [out] if loss is None or not loss.requires_grad else [out, loss]
    torch.autograd.grad(outputs, list(leaves), [each.detach() for each in outputs], allow_unused=True)
    return out


def require_close(name: str, theirs: Tensor, ours: Tensor, share: float = 1.0) -> None:
    """`share` is below 1 where a near tie in top-k may change some of the values."""
    tolerance = 1e-3 if ours.dtype in (torch.float32, torch.int64) else 0.1
    scale = ours.abs().max().item() if ours.is_floating_point() else 0
    close = (theirs.detach().reshape(ours.shape).double() - ours.detach().double()).abs() <= tolerance * scale
    if close.sum() < share * close.numel():
        raise AssertionError(f"{name} agrees with {OURS} on only {close.double().mean():.1%} of the values.")


def agreement(contenders: dict[str, Contender], batch: Batch, share: float = 1.0) -> Callable[[], None]:
    def check() -> None:
        results = {}
        for name, run in contenders.items():
            torch.manual_seed(0)
            results[name] = run(batch)
        for name, result in results.items():
            require_close(name, result, results[OURS], share)

    return check


def hold(contest: Contest, seconds: float) -> list[dict[str, Any]]:
    """A row for each contender, with the median over rounds of its mean time for a batch."""
    (contest.check or agreement(contest.contenders, contest.batches[0]))()
    everyone = contest.contenders | contest.floors
    rounds: dict[str, list[float]] = {name: [] for name in everyone}
    started, done = time.perf_counter(), 0
    while done < (4 if seconds else 1) or time.perf_counter() - started < seconds:
        for name, run in everyone.items():
            if sum(rounds[name]) * len(contest.batches) < _PATIENCE_SECONDS:
                rounds[name].append(_time_round(contest, run))
        done += 1
    rounds = {name: times[1:] or times for name, times in rounds.items()}  # The first round warms up.
    return [
        {
            "contender": name,
            "role": "ours" if name == OURS else "floor" if name in contest.floors else "peer",
            "microseconds": round(1e6 * statistics.median(rounds[name]), 1),
            "peak_mb": _peak(contest, run) if contest.memory else None,
            "product_share": _product_share(contest, min(rounds[name])) if contest.profile and name == OURS else None,
        }
        for name, run in everyone.items()
    ]


def _peak(contest: Contest, run: Contender) -> float:
    return max(peak_megabytes(lambda batch=batch: run(batch), batch.device) for batch in contest.batches)


def _product_share(contest: Contest, seconds: float) -> float | None:
    if contest.batches[0].device.type != "cpu":
        return None
    with torch.profiler.profile() as profile:
        _time_round(contest, contest.contenders[OURS])
    spent = sum(event.self_cpu_time_total for event in profile.key_averages() if event.key in _PRODUCTS)
    return round(spent / 1e6 / len(contest.batches) / seconds, 2)


def _time_round(contest: Contest, run: Contender) -> float:
    total = 0.0
    for batch in contest.batches:
        if contest.fresh:
            batch.refresh()
        if batch.device.type == "cuda":
            begin, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            begin.record()
            run(batch)
            end.record()
            end.synchronize()
            total += begin.elapsed_time(end) / 1000
        else:
            started = time.perf_counter()
            run(batch)
            total += time.perf_counter() - started
    return total / len(contest.batches)
