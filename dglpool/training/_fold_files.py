"""Folds from a file: Errica et al.'s JSON, a JSON of train and test lists, or DGCNN's 10fold_idx folder."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from dglpool.data._text_tables import decode, read_numbers

Fold = dict[str, np.ndarray]


def read_folds(path: Path, num_rows: int) -> list[Fold]:
    """For each fold, the input rows of "train", "test" and perhaps "valid"."""
    if not path.exists():
        raise FileNotFoundError(f"There is no file or folder {str(path)!r} to read folds from. Check the path.")
    folds = _read_folder(path) if path.is_dir() else _read_json(path, num_rows)
    if not folds:
        raise ValueError(f"{path} holds no folds. See the formats in docs/training.md.")
    for number, fold in enumerate(folds):
        for name, rows in fold.items():
            if rows.ndim != 1 or not len(rows) or rows.dtype.kind != "i" or rows.min() < 0 or rows.max() >= num_rows:
                raise ValueError(
                    f"{path}, fold {number}: {name} must list rows from 0 to {num_rows - 1}. "
                    "Are these folds for this dataset?"
                )
        rows, counts = np.unique(np.concatenate(list(fold.values())), return_counts=True)
        if counts.max() > 1:
            raise ValueError(
                f"{path}, fold {number}: row {rows[counts.argmax()]} is listed twice. The parts must not overlap."
            )
    return folds


def _read_folder(folder: Path) -> list[Fold]:
    folder = folder / "10fold_idx" if (folder / "10fold_idx").is_dir() else folder
    count = len(list(folder.glob("test_idx-*.txt")))
    paths = [{name: folder / f"{name}_idx-{number + 1}.txt" for name in ("train", "test")} for number in range(count)]
    return [
        {name: read_numbers(path.read_bytes(), str(path), np.int64, 1)[0] for name, path in fold.items()}
        for fold in paths
    ]


def _read_json(path: Path, num_rows: int) -> list[Fold]:
    text = decode(path.read_bytes(), str(path))
    try:
        content = json.loads(text)
        folds = [_parts(fold) for fold in (content["folds"] if isinstance(content, dict) else content)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(
            f"{path} is not a file of folds ({error!r:.100}). See the formats in docs/training.md."
        ) from None
    if isinstance(content, dict) and content.get("num_graphs", num_rows) != num_rows:
        raise ValueError(f"{path} is for {content['num_graphs']!r} graphs, but the data has {num_rows}.")
    return folds


def _parts(fold: Any) -> Fold:
    inner = fold["model_selection"][0] if "model_selection" in fold else fold
    parts = {"train": inner["train"], "valid": inner.get("valid", inner.get("validation")), "test": fold["test"]}
    return {name: np.array(rows) for name, rows in parts.items() if name != "valid" or rows is not None}
