"""A run's state after its latest epoch, in one file that is replaced atomically."""

import json
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch

from dglpool._atomic import write_atomically
from dglpool._presets import MODELS
from dglpool.training._settings import network_defaults
from dglpool.training._storage import FORMAT_VERSION, check_format, tensor_bytes
from dglpool.training._trainer import Progress, Trainer

FILE_NAME = "checkpoint.safetensors"


def save_checkpoint(folder: Path, trainer: Trainer, identity: dict[str, Any]) -> None:
    progress = trainer.progress
    groups = {"net": trainer.net.state_dict(), "best": progress.best_weights}
    # By name, so that a later release may register its parameters in another order.
    groups.update(
        {
            f"adam.{name}": trainer.optimizer.state.get(parameter, {})
            for name, parameter in trainer.net.named_parameters()
        }
    )
    tensors = {f"{group}/{name}": value for group, values in groups.items() for name, value in values.items()}
    record = {
        "format_version": FORMAT_VERSION,
        "identity": identity,
        "history": progress.history,
        "best_epoch": progress.best_epoch,
    }
    write_atomically(folder / FILE_NAME, tensor_bytes(tensors, {"run": json.dumps(record)}))


def restore_checkpoint(folder: Path, trainer: Trainer, identity: dict[str, Any]) -> None:
    path = folder / FILE_NAME
    groups: dict[str, dict[str, torch.Tensor]] = {}
    try:
        with safetensors.safe_open(path, "pt") as file:
            record = json.loads((file.metadata() or {})["run"])
            for key in list(file.keys()):
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise ValueError(f"{path} is damaged ({error}). Start again with --overwrite.") from None
    check_format(record, path)
    # A run may be given more epochs or patience, since neither changes the epochs already done.
    require_same(record["identity"], identity, folder, ignoring=("epochs", "patience"))
    trainer.net.load_state_dict(groups["net"])
    state = {
        i: groups[f"adam.{name}"]
        for i, (name, _) in enumerate(trainer.net.named_parameters())
        if f"adam.{name}" in groups
    }
    trainer.optimizer.load_state_dict({**trainer.optimizer.state_dict(), "state": state})
    trainer.progress = Progress(record["history"], record["best_epoch"], groups["best"])


def require_same(saved: dict[str, Any], identity: dict[str, Any], folder: Path, ignoring: tuple[str, ...] = ()) -> None:
    # A run from before an option existed ran with that option's default.
    defaults = network_defaults(identity["model"]) if identity["model"] in MODELS else {}
    for key, value in {"model": saved["model"], **defaults, **saved}.items():
        if key not in ignoring and identity.get(key) != value:
            change = "other data or another split" if key == "data" else f"{key}={value!r}, not {identity.get(key)!r}"
            raise ValueError(f"{folder} holds a run with {change}. Use the same settings, or another folder.")
