"""The labelled parts of a run, and what is learnt from the training part before any training."""

import hashlib
import json
import warnings
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dglpool.data._dataset import Dataset
from dglpool.data._features import Encoding
from dglpool.data._load import list_rows
from dglpool.data._splits import groups_of, hold_out, strata_of
from dglpool.data._targets import Target, encode_targets, fit_targets, with_statistics
from dglpool.training._networks import complete_options
from dglpool.training._scores import choose_metric
from dglpool.training._settings import Settings


class Part(NamedTuple):
    dataset: Dataset
    values: np.ndarray

    def subset(self, indices: np.ndarray) -> "Part":
        return Part(self.dataset[indices], self.values[indices])


@dataclass
class Plan:
    """Everything that decides a run's result."""

    settings: Settings
    targets: list[Target]
    encoding: Encoding
    parts: dict[str, Part]  # "train", and "valid" and "test" where there are any.

    @classmethod
    def of(cls, settings: Settings, targets: list[Target], parts: dict[str, Part]) -> "Plan":
        train = parts["train"].dataset
        targets = with_statistics(targets, parts["train"].values)
        features = settings.features or Encoding.available(train._graphs, settings.recipe.features, "constant")
        options = complete_options(settings, train._sizes, targets)
        settings = replace(settings, features=features, options=options, metric=choose_metric(settings.metric, targets))
        encoding = Encoding.fit(train._graphs, train._positions, features)
        for part in parts.values():
            if part.dataset._source is not train._source:
                encoding.check(part.dataset._graphs, part.dataset._positions)
        return cls(settings, targets, encoding, parts)

    def identity(self) -> dict[str, Any]:
        """Equal for two plans only if they give the same result."""
        settings = asdict(self.settings)
        data = [[data_digest(part), name] for name, part in self.parts.items()]
        digest = hashlib.sha256(json.dumps([data, [asdict(target) for target in self.targets]]).encode()).hexdigest()
        return {**settings.pop("options"), **settings, "data": digest}

    def split_table(self) -> pd.DataFrame:
        tables = [
            pd.DataFrame({"data": part.dataset.name, "row": part.dataset._rows, "part": name})
            for name, part in self.parts.items()
        ]
        return pd.concat(tables).sort_values(["data", "row"], kind="stable", ignore_index=True)


def data_digest(part: Part) -> str:
    digest = hashlib.sha256(part.dataset._graphs.digest.encode())
    for array in part.dataset._positions, part.values:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def targets_of(dataset: Dataset) -> list[Target]:
    source = dataset._source
    if not source.target_names:
        choices = ", ".join(map(repr, source.columns))
        raise ValueError(
            f"Say which column of {source.name} to predict, with --target: one of {choices}."
            if choices
            else f"{source.name} has no labels to train on."
        )
    if not len(dataset):
        raise ValueError(f"{source.name} has no readable graph to train on.")
    if dataset._graphs.edge_data:
        warnings.warn(
            f"The networks ignore the edge data of {source.name}: {', '.join(dataset._graphs.edge_data)}.", stacklevel=3
        )
    if unused := [name for name in source.tasks if source.smiles is None and name not in source.target_names]:
        warnings.warn(
            f"The networks ignore these graph-level columns of {source.name}: {', '.join(unused)}.", stacklevel=3
        )
    targets = fit_targets(dataset._table, source.target_names, source.tasks)
    for target in targets:
        if target.classes is not None and len(target.classes) < 2:
            raise ValueError(
                f"Target {target.name!r} needs at least two classes, but has {target.classes}. Check the column."
            )
    return targets


def labelled(dataset: Dataset, targets: list[Target]) -> Part:
    """The graphs that have any of the targets. The others are listed in a warning."""
    part = Part(dataset, encode_targets(targets, dataset._table))
    empty = np.isnan(part.values).all(1)
    if empty.all():
        raise ValueError(
            f"No graph of {dataset.name} has a value for {', '.join(repr(target.name) for target in targets)}."
        )
    if empty.any():
        warnings.warn(
            f"{dataset.name}: {list_rows(dataset._rows[empty].tolist())} have an empty target and are left out.",
            stacklevel=3,
        )
    return part.subset(np.flatnonzero(~empty))


def split_off(whole: Part, names: list[str], targets: list[Target], settings: Settings) -> dict[str, Part]:
    """The training part, and a tenth for each of ``names``."""
    if not names:
        return {"train": whole}
    groups = groups_of(whole.dataset, settings.split)
    indices = hold_out(strata_of(targets, whole.values), groups, len(names), settings.split, settings.split_seed)
    return {name: whole.subset(part) for name, part in zip(["train", *names], indices, strict=True)}
