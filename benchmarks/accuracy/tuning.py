"""Tries seven settings for each network on training and validation parts. It never reads a test index."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import dglpool

EPOCHS, SCORED_EPOCHS = 30, 10
# How many of Errica et al.'s folds each dataset gets: more where a validation part is small and an epoch is cheap.
FOLDS = {"PROTEINS": 3, "IMDB-BINARY": 3, "NCI1": 1, "DD": 1}
_WITHOUT_DEGREE = {"PROTEINS": "labels,attributes", "IMDB-BINARY": "constant", "NCI1": "labels", "DD": "labels"}

# Each first setting names every network option that any other changes, so that none depends on the preset.
_ATTPOOL = {
    "first_conv": "gin",
    "readout": "sum",
    "levels": 3,
    "normalize_output": True,
    "normalize_readout": True,
    "dropout": 0.0,
    "lr": 0.001,
}
_SUBGATTPOOL = {"input_layers": 2, "normalize_adjacency": True, "chords": False, "dropout": 0.0, "lr": 0.001}
_GIN = {"layers": 4, "readout": "sum", "normalize_readout": False, "dropout": 0.0, "lr": 0.001}
CANDIDATES: dict[str, tuple[dict[str, Any], list[dict[str, Any]]]] = {
    "attpool-local": (
        _ATTPOOL,
        [
            {},
            {"first_conv": "gcn"},
            {"readout": "mean"},
            {"levels": 4},
            {"dropout": 0.3},
            {"lr": 0.0003},
            {"degree": False},
        ],
    ),
    "subgattpool": (
        _SUBGATTPOOL,
        [
            {},
            {"input_layers": 0},
            {"input_layers": 4},
            {"chords": True},
            {"dropout": 0.3},
            {"lr": 0.0003},
            {"degree": False},
        ],
    ),
    "gin": (
        _GIN,
        [
            {},
            {"layers": 2},
            {"readout": "mean"},
            {"normalize_readout": True},
            {"dropout": 0.3},
            {"lr": 0.0003},
            {"degree": False},
        ],
    ),
}


def trials() -> Iterator[dict[str, str]]:
    for dataset in FOLDS:
        for model, (base, changes) in CANDIDATES.items():
            for change in changes:
                yield {"dataset": dataset, "model": model, "settings": json.dumps({**base, **change})}


def run_trial(trial: dict[str, str], data: Path) -> dict[str, float]:
    """The mean validation accuracy of the last epochs, which is steadier than the best one."""
    name, settings, scores = trial["dataset"], json.loads(trial["settings"]), []
    if not settings.pop("degree", True):
        settings["features"] = _WITHOUT_DEGREE[name]
    dataset = dglpool.load_dataset(data / "tu" / f"{name}.zip")
    for fold in json.loads((data / "splits" / f"{name}_splits.json").read_text())[: FOLDS[name]]:
        train, valid = (dataset[fold["model_selection"][0][part]] for part in ("train", "validation"))
        model = dglpool.fit(train, trial["model"], valid=valid, test=valid, epochs=EPOCHS, progress=False, **settings)
        scores += [epoch["valid"]["accuracy"] for epoch in model.metrics["history"][-SCORED_EPOCHS:]]
    return {"valid_accuracy": round(100 * float(np.mean(scores)), 2)}
