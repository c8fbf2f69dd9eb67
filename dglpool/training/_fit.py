"""``fit``: from data to a saved model."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm.auto import tqdm

from dglpool._presets import DEFAULT_MODEL, MODELS
from dglpool.data._dataset import Dataset
from dglpool.data._load import load_dataset
from dglpool.data._smiles_table import Columns
from dglpool.ops._arguments import checked_choice
from dglpool.training import _checkpoint
from dglpool.training._model import Model, load_like
from dglpool.training._parts import Plan, labelled, split_off, targets_of
from dglpool.training._ranks import Ranks, checked_device
from dglpool.training._settings import Settings, resolve_settings
from dglpool.training._storage import MANIFEST
from dglpool.training._tables import csv_bytes
from dglpool.training._trainer import Trainer


def fit(
    dataset: Any,
    model: str = DEFAULT_MODEL,
    *,
    valid: Any = None,
    test: Any = None,
    preset: str = "tuned",
    epochs: int | None = None,
    batch_size: int | None = None,
    lr: float | None = None,
    weight_decay: float = 0.0,
    features: str | Sequence[str] | None = None,
    metric: str | None = None,
    patience: int | None = None,
    class_weights: bool = False,
    max_batch_nodes: int | None = None,
    split: str = "random",
    split_seed: int = 0,
    seed: int = 0,
    device: str | torch.device = "cpu",
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = True,
    **options: Any,
) -> Model:
    """Trains a network and keeps its best epoch on the validation part. docs/training.md explains each setting.

    Parameters
    ----------
    dataset, valid, test
        Anything that :func:`dglpool.load_dataset` takes. A stratified tenth of ``dataset`` stands in for each of
        ``valid`` and ``test`` that is not given.
    model, preset : str
        The preset fixes the network, features and optimiser, and any other argument overrides it.
    out : path, optional
        A folder for checkpoints and the model. If it holds a run, pass ``resume`` or ``overwrite``.
    **options
        The network's own, such as ``hidden``, ``levels``, ``ratio`` and ``dropout``.

    Returns
    -------
    Model
        After Ctrl-C, the best so far, with ``metrics["interrupted"]`` set.

    Examples
    --------
    >>> fit("cliques", "subgattpool", epochs=3, progress=False).metrics["accuracy"] > 0.85
    True
    """
    chosen = {
        "epochs": epochs,
        "batch_size": batch_size,
        "lr": lr,
        "weight_decay": weight_decay,
        "features": features,
        "metric": metric,
        "patience": patience,
        "class_weights": class_weights,
        "max_batch_nodes": max_batch_nodes,
        "split": split,
        "split_seed": split_seed,
        "seed": seed,
    }
    settings = resolve_settings(checked_choice("model", model, MODELS), preset, {**options, **chosen})
    place, ranks, folder = checked_device(device), Ranks.current(), None if out is None else Path(out)
    _check_folder(folder, resume, overwrite)
    dataset = load_dataset(dataset)
    plan = _plan(dataset, {"valid": valid, "test": test}, settings)
    trainer = Trainer(plan, place, ranks)
    identity = {} if folder is None else plan.identity()
    if folder is not None:
        folder.mkdir(parents=True, exist_ok=True)
        if resume and (folder / _checkpoint.FILE_NAME).exists():
            _checkpoint.restore_checkpoint(folder, trainer, identity)
    if len(set(ranks.gather(len(trainer.progress.history)))) > 1:
        raise ValueError(f"The ranks see different checkpoints in {folder}. To resume, put it on a shared file system.")

    writes_to = folder if ranks.is_first else None
    interrupted = _train(trainer, writes_to, identity, progress and ranks.is_first)
    trained = _best_model(trainer, dataset, interrupted)
    if writes_to is not None:
        trained.save(writes_to, overwrite=True)
    return trained


def _check_folder(folder: Path | None, resume: bool, overwrite: bool) -> None:
    if resume and (folder is None or overwrite):
        raise ValueError("--resume needs --out, the folder of the run to continue, and cannot go with --overwrite.")
    if folder is None or overwrite:
        return
    has_model, has_checkpoint = (folder / MANIFEST).exists(), (folder / _checkpoint.FILE_NAME).exists()
    if (has_model or has_checkpoint) and not (resume and has_checkpoint):
        ways = "--resume to continue it, " if has_checkpoint else ""
        raise FileExistsError(f"{folder} holds a run already. Pass {ways}--overwrite to replace it, or another --out.")


def _column_names(dataset: Dataset) -> dict[str, str | None]:
    columns = {"smiles": dataset._source.smiles, "id": dataset._source.ids}
    return {key: None if column is None else str(column.name) for key, column in columns.items()}


def _plan(dataset: Dataset, given: dict[str, Any], settings: Settings) -> Plan:
    targets, names = targets_of(dataset), _column_names(dataset)
    parts = split_off(
        labelled(dataset, targets), [name for name, data in given.items() if data is None], targets, settings
    )
    for name, data in given.items():
        if data is not None:
            parts[name] = labelled(load_like(data, Columns(None, None, names["smiles"], names["id"])), targets)
    return Plan.of(settings, targets, parts)


def _train(trainer: Trainer, folder: Path | None, identity: dict[str, Any], show: bool) -> bool:
    """Says whether Ctrl-C cut it short."""
    settings = trainer.plan.settings
    try:
        with tqdm(
            desc=settings.model,
            total=settings.epochs,
            initial=len(trainer.progress.history),
            unit="epoch",
            disable=not show,
        ) as bar:
            while not trainer.finished:
                record = trainer.run_epoch()
                if folder is not None:
                    _checkpoint.save_checkpoint(folder, trainer, identity)
                bar.set_postfix(
                    {"loss": record["loss"], f"valid {settings.metric}": record["valid"][settings.metric]},
                    refresh=False,
                )
                bar.update()
    except KeyboardInterrupt:
        if not trainer.progress.history:
            raise
        warnings.warn(
            f"Interrupted. Keeping the best model so far, from epoch {trainer.progress.best_epoch}.", stacklevel=3
        )
        trainer.ranks = Ranks()  # The others may be gone.
        return True
    return False


def _best_model(trainer: Trainer, dataset: Dataset, interrupted: bool) -> Model:
    plan, progress = trainer.plan, trainer.progress
    trainer.net.load_state_dict(progress.best_weights)
    trainer.net.zero_grad()
    test = trainer.score("test")
    metrics = {
        "accuracy": test.get("accuracy"),
        "data": dataset.name,
        "settings": asdict(plan.settings),
        "num_graphs": {name: len(part.values) for name, part in plan.parts.items()},
        "valid": progress.history[progress.best_epoch - 1]["valid"],
        "test": test,
        "best_epoch": progress.best_epoch,
        "seconds_per_epoch": float(np.median([record["seconds"] for record in progress.history])),
        "interrupted": interrupted,
        "history": progress.history,
    }
    return Model(
        trainer.net,
        plan.settings,
        plan.encoding,
        plan.targets,
        _column_names(dataset),
        metrics,
        csv_bytes(plan.split_table()),
    )
