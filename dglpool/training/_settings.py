"""A run's settings: the preset, with what the user overrides, checked before any work starts."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from dglpool import models
from dglpool._presets import METRICS, MODELS, PRESETS, Preset
from dglpool.data._features import KINDS
from dglpool.ops._arguments import checked_choice, checked_count


@dataclass
class Settings:
    model: str
    preset: str
    epochs: int
    batch_size: int
    lr: float
    options: dict[str, Any]  # The network's keyword arguments.
    features: list[str] | None = None
    weight_decay: float = 0.0
    metric: str | None = None
    patience: int | None = None
    class_weights: bool = False
    max_batch_nodes: int | None = None
    split: str = "random"
    split_seed: int = 0
    seed: int = 0

    @property
    def recipe(self) -> Preset:
        return _preset(self.model, self.preset)

    def check(self) -> None:
        for name in "epochs", "batch_size", "patience", "max_batch_nodes":
            if getattr(self, name) is not None:
                checked_count(name, getattr(self, name))
        for name in "seed", "split_seed":
            checked_count(name, getattr(self, name), least=0, most=2**32 - 1)
        for name, value in ("lr", self.lr), ("weight_decay", self.weight_decay):
            if not _is_number(value) or value < 0 or (name == "lr" and value == 0):
                raise ValueError(
                    f"{name} must be a {'positive' if name == 'lr' else 'non-negative'} number, but got {value!r}."
                )
        checked_choice("split", self.split, ("random", "scaffold"))
        checked_choice("metric", self.metric or "loss", METRICS)
        for kind in () if self.features is None else self.features or [""]:
            checked_choice("Each of features", kind, KINDS)


def resolve_settings(model: str | Callable[..., Any], preset: str, overrides: dict[str, Any]) -> Settings:
    """None means the preset's value for a setting, but is a value for a network option: ``num_samples=None``."""
    name = (
        f"{model.__module__}.{getattr(model, '__qualname__', type(model).__name__)}"
        if callable(model)
        else checked_choice("model", model, MODELS)
    )
    recipe = _preset(name, preset)
    overrides = {key: _plain(value) for key, value in overrides.items()}
    own = {field.name for field in fields(Settings)} - {"model", "preset", "options"}
    chosen = {key: value for key, value in overrides.items() if key in own and value is not None}
    options = {key: value for key, value in overrides.items() if key not in own and key != "preset"}
    check_options(name, options)
    if isinstance(chosen.get("features"), str):
        chosen["features"] = [kind.strip() for kind in chosen["features"].split(",")]
    defaults = {"epochs": recipe.epochs, "batch_size": recipe.batch_size, "lr": recipe.lr}
    settings = Settings(name, preset, options={**recipe.options, **options}, **{**defaults, **chosen})
    settings.check()
    return settings


def network_class(model: str) -> Any:
    return getattr(models, MODELS[model].network)


def network_defaults(model: str) -> dict[str, Any]:
    parameters = list(inspect.signature(network_class(model)).parameters.values())[2:]
    return {
        parameter.name: None if parameter.default is parameter.empty else parameter.default for parameter in parameters
    }


def _preset(model: str, preset: str) -> Preset:
    checked_choice("preset", preset, PRESETS)
    presets = MODELS[model].presets if model in MODELS else {"tuned": Preset({})}
    return presets[checked_choice(f"The preset of {model}", preset, presets)]


def check_options(model: str, options: dict[str, Any]) -> None:
    known = (
        {key: value for key, value in network_defaults(model).items() if key not in MODELS[model].fixed}
        if model in MODELS
        else {}
    )
    for key, value in options.items():
        if key not in known:
            raise ValueError(f"{model} has no option {key!r}. Its options are: {', '.join(known) or 'none'}.")
        if isinstance(known[key], bool) and not isinstance(value, bool):
            raise ValueError(f"{key} must be true or false, but got {value!r}.")
        if isinstance(known[key], float) and not _is_number(value):
            raise ValueError(f"{key} must be a number, but got {value!r}.")


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _plain(value: Any) -> Any:
    """What JSON can hold, so that settings from a numpy grid can be saved."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
