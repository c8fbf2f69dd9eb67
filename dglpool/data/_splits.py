"""Training, validation and test parts, and folds."""

import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from dglpool.data._dataset import Dataset
from dglpool.data._molecules import scaffold_of
from dglpool.data._targets import Target

HELD_OUT_SHARE = 0.1


def strata_of(targets: list[Target], values: np.ndarray) -> np.ndarray:
    """The first classification target's classes, with missing values as one more."""
    columns = [i for i, target in enumerate(targets) if target.classes]
    return np.nan_to_num(values[:, columns[0]], nan=-1).astype(int) if columns else np.zeros(len(values), dtype=int)


def groups_of(dataset: Dataset, split: str) -> np.ndarray:
    """Graphs of one group stay on one side: the same molecule, or the same scaffold."""
    smiles = dataset._source.canonical_smiles
    if smiles is None:
        if split == "scaffold":
            raise ValueError(f"A scaffold split needs SMILES, and {dataset.name} has none. Use split=random.")
        return pd.factorize(dataset._positions)[0]
    keys = [smiles[position] for position in dataset._positions]
    return pd.factorize(pd.Series([scaffold_of(key) for key in keys] if split == "scaffold" else keys))[0]


def hold_out(strata: np.ndarray, groups: np.ndarray, parts: int, split: str, seed: int) -> list[np.ndarray]:
    """The training indices, then those of ``parts`` held-out parts of a tenth each."""
    _, first, groups, counts = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    if len(first) < parts + 2:
        raise ValueError(
            f"There are only {len(first)} distinct {'scaffolds' if split == 'scaffold' else 'labelled graphs'}, "
            "too few to split. Add more data."
        )
    held = _by_scaffold(counts, parts, seed) if split == "scaffold" else _stratified(strata[first], parts, seed)
    masks = [np.isin(groups, part) for part in held]
    return [np.flatnonzero(mask) for mask in (np.sum([np.zeros(len(groups)), *masks], axis=0) == 0, *masks)]


def fold_tests(strata: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> list[np.ndarray]:
    """The test indices of each fold."""
    _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
    if len(first) < 2 * folds:
        raise ValueError(
            f"There are only {len(first)} distinct graphs or scaffolds, too few for {folds} folds. Use fewer folds."
        )
    splitter = StratifiedKFold if np.unique(strata[first], return_counts=True)[1].max() >= folds else KFold
    splits = splitter(folds, shuffle=True, random_state=seed).split(first, strata[first])
    return [np.flatnonzero(np.isin(groups, test)) for _, test in splits]


def _stratified(strata: np.ndarray, parts: int, seed: int) -> list[np.ndarray]:
    _, inverse, counts = np.unique(strata, return_inverse=True, return_counts=True)
    pool = np.flatnonzero(counts[inverse] > parts)
    if len(pool) < len(strata):
        warnings.warn(
            f"{(counts <= parts).sum()} class(es) are too small to stratify, "
            "so their graphs are used for training only.",
            stacklevel=2,
        )
    if len(pool) <= parts:
        pool = np.arange(len(strata))
    size, held = max(min(round(HELD_OUT_SHARE * len(strata)), (len(pool) - 1) // max(parts, 1)), 1), []
    for _ in range(parts):
        left = np.unique(strata[pool], return_counts=True)[1]
        feasible = left.min() >= 2 and len(left) <= min(size, len(pool) - size)
        pool, part = train_test_split(
            pool, test_size=size, random_state=seed, stratify=strata[pool] if feasible else None
        )
        held.append(part)
    return held


def _by_scaffold(counts: np.ndarray, parts: int, seed: int) -> list[np.ndarray]:
    """Fills each part with random scaffolds. One that would make up over half a part is left to training."""
    size = max(HELD_OUT_SHARE * counts.sum(), 1)
    order = np.random.default_rng(seed).permutation(len(counts))
    order, held = order[np.argsort(counts[order] > size / 2, kind="stable")], []
    for _ in range(parts):
        taken = max(np.searchsorted(counts[order].cumsum(), size, side="right"), 1)
        held.append(order[:taken])
        order = order[taken:]
    return held
