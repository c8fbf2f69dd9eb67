"""The training loop."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.torch_version import TorchVersion

from dglpool.data._batching import collate, plan_batches
from dglpool.training._inference import infer, run_network
from dglpool.training._networks import build_network
from dglpool.training._objective import Objective
from dglpool.training._parts import Plan
from dglpool.training._ranks import Ranks
from dglpool.training._scores import Scores, badness, score


@dataclass
class Progress:
    """With the network and the optimiser, all the state of a run. Each epoch seeds itself, so no generator is kept."""

    history: list[dict[str, Any]] = field(default_factory=list)
    best_epoch: int = 0
    best_weights: dict[str, Tensor] = field(default_factory=dict)


class Trainer:
    def __init__(
        self, plan: Plan, device: torch.device, ranks: Ranks, factory: Callable[[int, int], nn.Module] | None = None
    ) -> None:
        self.plan, self.device, self.ranks, self.progress = plan, device, ranks, Progress()
        settings, width = plan.settings, plan.encoding.width
        with self._seeded():
            net = (
                factory(width, sum(target.width for target in plan.targets))
                if factory
                else build_network(settings, width, plan.targets)
            )
        self.net = net.to(device)
        self._replica = ranks.wrap(self.net)
        # One kernel for all parameters, which torch has had on the CPU since 2.4.
        fused = device.type == "cuda" or TorchVersion(torch.__version__) >= "2.4"
        self.optimizer = torch.optim.Adam(
            self.net.parameters(), settings.lr, weight_decay=settings.weight_decay, fused=fused, foreach=not fused
        )
        self._objective = Objective(plan.targets, plan.parts["train"].values, settings.class_weights, device)

    @property
    def finished(self) -> bool:
        done, settings = len(self.progress.history), self.plan.settings
        return done >= settings.epochs or (
            settings.patience is not None and done - self.progress.best_epoch >= settings.patience
        )

    def run_epoch(self, also_score: tuple[str, ...] = ()) -> dict[str, Any]:
        """Trains for one epoch, scores it, and remembers the weights if they are the best on the validation part."""
        epoch, started = len(self.progress.history) + 1, time.perf_counter()
        with self._seeded(epoch, self.ranks.rank):
            loss = self._train(epoch)
        self._require_finite(math.isfinite(loss))
        record: dict[str, Any] = {"epoch": epoch, "loss": loss, "seconds": time.perf_counter() - started}
        self.ranks.share_buffers(self.net)
        record.update({name: self.score(name) for name in ("valid", *also_score) if name in self.plan.parts})

        old, metric = self.progress, str(self.plan.settings.metric)
        improved = (
            not old.best_epoch
            or "valid" not in record
            or badness(record["valid"], metric) < badness(old.history[old.best_epoch - 1]["valid"], metric)
        )
        best = (
            (epoch, {name: value.detach().clone() for name, value in self.net.state_dict().items()})
            if improved
            else (old.best_epoch, old.best_weights)
        )
        self.progress = Progress([*old.history, record], *best)  # One assignment, so that Ctrl-C finds it consistent.
        return record

    def score(self, name: str) -> Scores:
        plan = self.plan
        outputs = infer(self.net, plan.parts[name].dataset, plan.encoding, plan.settings, self.ranks)
        self._require_finite(bool(outputs.logits.isfinite().all()))
        return score(plan.targets, plan.parts[name].values, outputs.logits, outputs.level_logits)

    def batches(self, epoch: int) -> list[np.ndarray]:
        settings, dataset = self.plan.settings, self.plan.parts["train"].dataset
        order = np.random.default_rng([settings.seed, epoch]).permutation(len(dataset))
        return plan_batches(order, dataset._sizes, settings.batch_size, settings.max_batch_nodes)

    def prepare(self, batch: np.ndarray) -> tuple[Any, ...]:
        """This rank's share of a batch. It may be empty: every rank takes every step, so none is left waiting."""
        share = np.ascontiguousarray(batch[self.ranks.rank :: self.ranks.size])
        graphs, feat = collate(self.plan.parts["train"].dataset, share, self.plan.encoding, self.device)
        return graphs, feat, torch.from_numpy(share).to(self.device), len(batch)

    def step(self, graphs: Any, feat: Tensor, indices: Tensor, batch_size: int) -> Tensor:
        """Returns the summed loss of the share."""
        details = run_network(self._replica, graphs, feat)
        loss = self._objective.total(details.level_logits, indices)
        if details.loss.requires_grad:
            loss = loss + details.loss * len(indices)
        self.optimizer.zero_grad()
        (loss * (self.ranks.size / batch_size)).backward()  # The ranks' gradients are averaged.
        self.optimizer.step()
        return loss.detach()

    def _train(self, epoch: int) -> float:
        self.net.train()
        total = torch.zeros((), device=self.device)
        for batch in self.batches(epoch):
            total += self.step(*self.prepare(batch))
        return sum(self.ranks.gather(total.item())) / len(self.plan.parts["train"].values)

    def _require_finite(self, is_finite: bool) -> None:
        if not is_finite:
            raise FloatingPointError(
                f"Training stopped in epoch {len(self.progress.history) + 1} because the loss is NaN or infinite. "
                f"Try a lower lr than {self.plan.settings.lr}."
            )

    @contextmanager
    def _seeded(self, *keys: int) -> Iterator[None]:
        """Seeds torch for a block, and leaves the caller's generators as they were."""
        seed = int(np.random.SeedSequence([self.plan.settings.seed, *keys]).generate_state(1)[0])
        on_cuda = self.device.type == "cuda"
        with torch.random.fork_rng(devices=[self.device] if on_cuda else []):
            torch.default_generator.manual_seed(seed)
            if on_cuda:
                torch.cuda.default_generators[self.device.index].manual_seed(seed)
            yield
