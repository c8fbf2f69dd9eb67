"""Runs one `dglpool cv` command, and reduces its folder to a row of results."""

import hashlib
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np


def cross_validate(run: dict[str, str], data: Path, jobs: int, unfinished: Path) -> dict[str, Any]:
    """Finished folds wait in `unfinished` until the last one is done, so an interruption costs one fold."""
    arguments = [word.replace("DATA/", f"{data}/") for word in shlex.split(run["command"])]
    folder = unfinished / hashlib.sha256(run["command"].encode()).hexdigest()[:16]
    command = [sys.executable, "-m", *arguments, "--json", "--jobs", str(jobs), "--out", str(folder)]
    summary = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    curves = _test_curves(folder) if summary["protocol"] == "best-epoch" else None
    shutil.rmtree(folder)
    return {
        "epochs": summary["settings"]["epochs"],
        "accuracy": _percent(summary["accuracy"]),
        "std": _percent(summary["test_std"]["accuracy"]),
        "level_accuracy": _percent(*summary["test"].get("level_accuracy", [])),
        "fold_accuracy": _percent(*(fold["test"]["accuracy"] for fold in summary["folds"])),
        "fold_epoch": " ".join(str(fold["epoch"]) for fold in summary["folds"]),
        **({"first_half": "", "own_epochs": ""} if curves is None else other_readings(curves)),
    }


def other_readings(curves: np.ndarray) -> dict[str, str]:
    """From (folds, epochs): the result with half the epochs, and with each fold at its own best epoch."""
    first_half = curves[:, : (curves.shape[1] + 1) // 2]
    return {"first_half": _percent(first_half.mean(0).max()), "own_epochs": _percent(curves.max(1).mean())}


def _test_curves(folder: Path) -> np.ndarray:
    histories = [json.loads(path.read_text())["history"] for path in folder.glob("fold-*.json")]
    return np.array([[epoch["test"]["accuracy"] for epoch in history] for history in histories])


def _percent(*values: float) -> str:
    return " ".join(f"{100 * value:.2f}" for value in values)
