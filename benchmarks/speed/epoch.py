"""An epoch of `dglpool train`, with its validation and checkpoint, against its optimiser steps alone."""

import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import torch

from benchmarks.speed.contest import OURS, Contest
from benchmarks.speed.workloads import Setup
from dglpool.training._checkpoint import save_checkpoint
from dglpool.training._fit import _plan
from dglpool.training._ranks import Ranks
from dglpool.training._settings import resolve_settings
from dglpool.training._trainer import Trainer


def _contest(setup: Setup, name: str, model: str, folder: Path) -> Contest:
    plan = _plan(setup.dataset(name), {"valid": None, "test": None}, resolve_settings(model, "tuned", {}))
    trainer = Trainer(plan, setup.device, Ranks())
    prepared = [trainer.prepare(batch) for batch in trainer.batches(1)]

    def whole(_: object) -> None:
        trainer.run_epoch()
        save_checkpoint(folder, trainer, {})

    def steps(_: object) -> None:
        trainer.net.train()
        for batch in prepared:
            trainer.step(*batch)

    def check() -> None:
        assert sum(batch[-1] for batch in prepared) == len(plan.parts["train"].values)

    return Contest(
        f"epoch of {model}",
        setup.label(name),
        setup.batches(name, None),
        {OURS: whole},
        check,
        floors={"steps alone": steps},
    )


def epoch(setup: Setup) -> Iterator[Contest]:
    with tempfile.TemporaryDirectory() as folder:
        for name, model in product(
            ("NCI1", "DD") if setup.dtype == torch.float32 else (), ("attpool-local", "subgattpool")
        ):
            yield _contest(setup, name, model, Path(folder))
