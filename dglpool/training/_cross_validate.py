"""``cross_validate``: a model's score over folds, under either protocol."""

import os
import warnings
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import torch
from torch import nn
from tqdm.auto import tqdm

from dglpool._atomic import write_atomically
from dglpool._presets import DEFAULT_MODEL
from dglpool.data._load import load_dataset
from dglpool.data._splits import fold_tests, groups_of, strata_of
from dglpool.data._targets import Target
from dglpool.ops._arguments import checked_choice, checked_count
from dglpool.training._checkpoint import require_same
from dglpool.training._fold_files import read_folds
from dglpool.training._parts import Part, Plan, labelled, split_off, targets_of
from dglpool.training._ranks import Ranks, checked_device
from dglpool.training._scores import badness, mean_scores
from dglpool.training._settings import Settings, resolve_settings
from dglpool.training._storage import FORMAT_VERSION, json_bytes, read_record
from dglpool.training._trainer import Trainer

Factory = Callable[[int, int], nn.Module]
_FLATTERS = (
    "best-epoch chooses the epoch on the test folds, so it flatters the model. "
    "Use it only to compare with papers that did the same."
)


def cross_validate(
    dataset: Any,
    model: str | Factory = DEFAULT_MODEL,
    *,
    protocol: str = "fair",
    folds: int = 10,
    splits: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    preset: str = "tuned",
    device: str | torch.device = "cpu",
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    progress: bool = True,
    **settings: Any,
) -> dict[str, Any]:
    """Trains and tests a model on each fold.

    Parameters
    ----------
    dataset
        Anything that :func:`dglpool.load_dataset` takes.
    model : str or callable
        A model's name, or a function from ``(in_feats, num_classes)`` to a module that is called as ``(graph, feat)``.
    protocol : {"fair", "best-epoch"}
        Choose each fold's epoch on a validation part, or one epoch for all on the mean test curve, which flatters.
    folds : int
        Stratified folds, which move with ``split_seed`` and not with ``seed``.
    splits : path, optional
        Read the folds from a file instead.
    jobs : int
        Folds to train at once, each in a process of its own.
    out : path, optional
        A folder for each fold's curves and the summary. Folds that are there, with the same settings, are not repeated.
    **settings
        The training settings and network options of :func:`dglpool.fit`.

    Returns
    -------
    dict
        What ``dglpool cv --json`` prints.
    """
    fair = checked_choice("protocol", protocol, ("fair", "best-epoch")) == "fair"
    chosen, place = resolve_settings(model, preset, settings), checked_device(device)
    if not fair and chosen.patience is not None:
        raise ValueError(
            "patience needs a validation part, and best-epoch has none. Leave it out, or use protocol=fair."
        )
    dataset = load_dataset(dataset)
    targets = targets_of(dataset)
    whole = labelled(dataset, targets)
    parts = (
        _own_folds(whole, targets, chosen, checked_count("folds", folds, least=2))
        if splits is None
        else _file_folds(whole, Path(splits), fair)
    )
    if fair:
        parts = [
            fold if "valid" in fold else {**split_off(fold["train"], ["valid"], targets, chosen), "test": fold["test"]}
            for fold in parts
        ]
    plans = [Plan.of(chosen, targets, fold) for fold in parts]

    folder = None if out is None else Path(out)
    results = _run_folds(
        plans,
        model if callable(model) else None,
        protocol,
        place,
        checked_count("jobs", jobs),
        folder,
        overwrite,
        progress,
    )
    summary = {
        "data": dataset.name,
        "protocol": protocol,
        "settings": asdict(plans[0].settings),
        **_summarize(results, plans[0].settings, fair),
    }
    if folder is not None:
        write_atomically(folder / "cv.json", json_bytes({"format_version": FORMAT_VERSION, **summary}))
    if not fair:
        warnings.warn(_FLATTERS, stacklevel=2)
    return summary


def _own_folds(whole: Part, targets: list[Target], settings: Settings, folds: int) -> list[dict[str, Part]]:
    tests = fold_tests(
        strata_of(targets, whole.values), groups_of(whole.dataset, settings.split), folds, settings.split_seed
    )
    return [
        {"train": whole.subset(np.delete(np.arange(len(whole.values)), test)), "test": whole.subset(test)}
        for test in tests
    ]


def _file_folds(whole: Part, path: Path, fair: bool) -> list[dict[str, Part]]:
    folds = read_folds(path, len(whole.dataset._source.columns))
    for fold in folds:
        if not fair and "valid" in fold:
            fold["train"] = np.concatenate([fold["train"], fold.pop("valid")])
    return [
        {name: whole.subset(np.flatnonzero(np.isin(whole.dataset._rows, rows))) for name, rows in fold.items()}
        for fold in folds
    ]


def _run_folds(
    plans: list[Plan],
    factory: Factory | None,
    protocol: str,
    device: torch.device,
    jobs: int,
    folder: Path | None,
    overwrite: bool,
    show: bool,
) -> list[dict[str, Any]]:
    results, identities = {}, []
    if folder is not None:
        identities = [{"protocol": protocol, **_identity(plan, factory)} for plan in plans]
        folder.mkdir(parents=True, exist_ok=True)
        for path in [*folder.glob("fold-*.json"), folder / "cv.json"] if overwrite else ():
            path.unlink(missing_ok=True)
        for number, identity in enumerate(identities):
            if (path := folder / f"fold-{number}.json").exists():
                results[number] = read_record(path)
                require_same(results[number]["identity"], identity, folder)

    threads = max(torch.get_num_threads() // jobs, 1)
    tasks = [
        joblib.delayed(_train_fold)(number, plan, factory, device, threads)
        for number, plan in enumerate(plans)
        if number not in results
    ]
    finished = joblib.Parallel(jobs, return_as="generator_unordered", max_nbytes=None)(tasks)
    for number, result in tqdm(
        finished, desc=plans[0].settings.model, total=len(plans), initial=len(results), unit="fold", disable=not show
    ):
        results[number] = result
        if folder is not None:
            write_atomically(
                folder / f"fold-{number}.json",
                json_bytes({"format_version": FORMAT_VERSION, "identity": identities[number], **result}),
            )
    return [results[number] for number in range(len(plans))]


def _identity(plan: Plan, factory: Factory | None) -> dict[str, Any]:
    if factory is None:
        return plan.identity()
    # Two lambdas share a name, so a user's model is known by its layers and first weights.
    net = Trainer(plan, torch.device("cpu"), Ranks(), factory).net
    return {
        **plan.identity(),
        "network": joblib.hash([repr(net), *(value.numpy() for value in net.state_dict().values())]),
    }


def _train_fold(
    number: int, plan: Plan, factory: Factory | None, device: torch.device, threads: int
) -> tuple[int, dict[str, Any]]:
    torch.set_num_threads(threads)
    trainer, fair = Trainer(plan, device, Ranks(), factory), "valid" in plan.parts
    while not trainer.finished:
        trainer.run_epoch(also_score=() if fair else ("test",))
    result: dict[str, Any] = {"history": trainer.progress.history}
    if fair:
        trainer.net.load_state_dict(trainer.progress.best_weights)
        result.update(epoch=trainer.progress.best_epoch, test=trainer.score("test"))
    return number, result


def _summarize(results: list[dict[str, Any]], settings: Settings, fair: bool) -> dict[str, Any]:
    if fair:
        folds = [
            {"epoch": fold["epoch"], "valid": fold["history"][fold["epoch"] - 1]["valid"], "test": fold["test"]}
            for fold in results
        ]
    else:
        curve = [mean_scores([fold["history"][epoch]["test"] for fold in results]) for epoch in range(settings.epochs)]
        best = min(range(settings.epochs), key=lambda epoch: badness(curve[epoch], str(settings.metric)))
        folds = [{"epoch": best + 1, "valid": None, "test": fold["history"][best]["test"]} for fold in results]
    means = mean_scores(folds)
    spread = {
        name: float(np.std([fold["test"][name] for fold in folds if fold["test"][name] is not None]))
        for name, mean in means["test"].items()
        if isinstance(mean, float)
    }
    return {
        "accuracy": means["test"].get("accuracy"),
        "valid": means["valid"],
        "test": means["test"],
        "test_std": spread,
        "folds": folds,
        "seconds_per_epoch": float(np.median([record["seconds"] for fold in results for record in fold["history"]])),
        "warning": None if fair else _FLATTERS,
    }
