"""What is predicted: classes or numbers, in one column or several."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dglpool.data._cells import as_numbers, describe_cell, folded, tidy
from dglpool.data._limits import MAX_CLASSES

TASKS = ("classification", "regression")
# More distinct whole numbers than this are taken to be measurements.
_MOST_NUMBERED_CLASSES = 20


@dataclass
class Target:
    name: str
    classes: list[Any] | None  # None for regression.
    mean: float = 0.0  # The network predicts (value - mean) / scale.
    scale: float = 1.0
    majority: int = 0  # The commonest class of the training part.

    @property
    def width(self) -> int:
        return len(self.classes) if self.classes else 1


def plain_name(name: str) -> str:
    return " ".join(str(name).replace("_", " ").replace("-", " ").casefold().split())


def find_column(names: Iterable[str], wanted: str) -> str | None:
    """The column of that name, or else the one that differs only in case and spacing."""
    names = list(names)
    if wanted in names:
        return wanted
    matches = [name for name in names if plain_name(name) == plain_name(wanted)]
    return matches[0] if len(matches) == 1 else None


def require_column(names: Sequence[str], wanted: str) -> str:
    if (found := find_column(names, wanted)) is None:
        raise ValueError(
            f"There is no column {wanted!r}. "
            + (f"Choose from {', '.join(map(repr, names))}." if names else "The data has no labels.")
        )
    return found


def fit_targets(table: pd.DataFrame, names: Sequence[str], tasks: Mapping[str, str]) -> list[Target]:
    return [_fit_target(tidy(table[name]).dropna(), tasks.get(name)) for name in names]


def encode_targets(targets: Sequence[Target], table: pd.DataFrame) -> np.ndarray:
    """(graphs, targets) class indices or raw numbers, with NaN for what is missing."""
    values = np.empty((len(table), len(targets)))
    for i, target in enumerate(targets):
        names = list(table.columns)
        # Labels given in Python have no name to go by.
        name = names[0] if names == ["label"] and len(targets) == 1 else require_column(names, target.name)
        column = tidy(table[name])
        if target.classes is None:
            encoded, expected = as_numbers(column), "a number"
        else:
            codes = {_key(label): code for code, label in enumerate(target.classes)}
            encoded = column.map({value: codes.get(_key(value)) for value in column.dropna().unique()}).astype(
                np.float64
            )
            expected = f"one of the model's classes, {target.classes[:20]}"
        if (unknown := encoded.isna() & column.notna()).any():
            raise ValueError(
                f"{describe_cell(column, unknown.idxmax())}, which is not {expected}. Correct or empty the cell."
            )
        values[:, i] = encoded
    return values


def with_statistics(targets: Sequence[Target], values: np.ndarray) -> list[Target]:
    """The targets with the scaling and the majority class of these training values."""
    fitted = []
    for target, column in zip(targets, values.T, strict=True):
        known = column[~np.isnan(column)]
        if len(np.unique(known)) < 2:
            raise ValueError(
                f"Target {target.name!r} has fewer than two distinct values in the training part, "
                "so there is nothing to learn."
            )
        if target.classes:
            fitted.append(Target(target.name, target.classes, majority=int(np.bincount(known.astype(int)).argmax())))
        else:
            fitted.append(Target(target.name, None, float(known.mean()), float(known.std())))
    return fitted


def _fit_target(column: pd.Series, task: str | None) -> Target:
    name, is_text = str(column.name), column.dtype == object
    distinct = sorted(column.unique().tolist(), key=folded if is_text else None)  # No spelling reorders the classes.
    if is_text and task != "classification":
        words = as_numbers(column).isna()
        if task == "regression" or words.mean() < 0.5:
            raise ValueError(
                f"{describe_cell(column, words.idxmax())}, among numbers. Correct or empty the cell, "
                "or pass task=classification."
            )
    whole = not is_text and all(value.is_integer() for value in distinct)
    if task == "regression" or (
        task is None and not is_text and not (whole and len(distinct) <= _MOST_NUMBERED_CLASSES)
    ):
        return Target(name, None)
    if len(distinct) > MAX_CLASSES:
        raise ValueError(
            f"Target {name!r} has {len(distinct)} classes, over the limit of {MAX_CLASSES}. Choose another target, "
            "or task=regression."
        )
    return Target(name, [int(value) for value in distinct] if whole else distinct)


def _key(label: Any) -> str:
    return folded(str(int(label) if isinstance(label, float) and label.is_integer() else label))
