"""Scores of predictions, beside those of always guessing the training part's majority class or mean."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sklearn import metrics

from dglpool.data._targets import Target
from dglpool.training._objective import Objective, predictions_of

Scores = dict[str, Any]
HIGHER_IS_BETTER = ("accuracy", "roc_auc")


def choose_metric(wanted: str | None, targets: list[Target]) -> str:
    has_classes = {bool(target.classes) for target in targets}
    usable = [
        *(("accuracy", "roc_auc") if True in has_classes else ()),
        *(("rmse", "mae") if False in has_classes else ()),
        "loss",
    ]
    if wanted is not None and wanted not in usable:
        raise ValueError(f"metric {wanted!r} does not suit these targets. Choose from {', '.join(usable)}.")
    return wanted or ("loss" if len(has_classes) > 1 else usable[0])


def badness(scores: Scores, metric: str) -> tuple[float, float]:
    """Lower is better. The loss breaks ties, and stands in for a score that is undefined."""
    value = scores[metric] or 0.0
    return -value if metric in HIGHER_IS_BETTER else value, scores["loss"]


def score(targets: list[Target], values: np.ndarray, outputs: torch.Tensor, level_outputs: torch.Tensor) -> Scores:
    """Each metric is the mean over the targets that have it, or None where it is undefined."""
    by_target = [_score_target(*each) for each in zip(targets, values.T, predictions_of(targets, outputs), strict=True)]
    loss = Objective(targets, values, False, outputs.device).total(outputs[None], torch.arange(len(values))).item()
    scores = {"num_graphs": len(values), "loss": loss / max(len(values), 1), **mean_scores(by_target)}
    if len(targets) > 1:
        scores["targets"] = {target.name: each for target, each in zip(targets, by_target, strict=True)}
    elif targets[0].classes and len(level_outputs) > 1 and (known := ~np.isnan(values[:, 0])).any():
        scores["level_accuracy"] = (level_outputs.argmax(2).numpy() == values[:, 0])[:, known].mean(1).tolist()
    return scores


def mean_scores(many: Sequence[Scores]) -> Scores:
    means: Scores = {}
    for name in dict.fromkeys(name for scores in many for name in scores):
        found = [scores[name] for scores in many if scores.get(name) is not None]
        means[name] = (
            None if not found else mean_scores(found) if isinstance(found[0], dict) else np.mean(found, axis=0).tolist()
        )
    return means


def _score_target(target: Target, values: np.ndarray, predicted: np.ndarray) -> Scores:
    known = ~np.isnan(values)
    truth, predicted = values[known], predicted[known]
    if target.classes is None:
        return {**_errors(truth, predicted), "baseline": _errors(truth, np.full(len(truth), target.mean))}
    if not len(truth):
        return {"accuracy": None, "roc_auc": None, "baseline": {"accuracy": None, "roc_auc": None}}
    present = np.unique(truth).astype(int)
    # One against the rest, over the classes that are present. With two, both curves have the same area.
    rated = present[:0] if len(present) < 2 else present[1:] if target.width == 2 else present
    areas = [metrics.roc_auc_score(truth == label, predicted[:, label]) for label in rated]
    return {
        "accuracy": float(metrics.accuracy_score(truth, predicted.argmax(1))),
        "roc_auc": float(np.mean(areas)) if areas else None,
        "baseline": {"accuracy": float((truth == target.majority).mean()), "roc_auc": 0.5 if areas else None},
    }


def _errors(truth: np.ndarray, predicted: np.ndarray) -> Scores:
    measures = {"rmse": metrics.root_mean_squared_error, "mae": metrics.mean_absolute_error}
    return {name: float(measure(truth, predicted)) if len(truth) else None for name, measure in measures.items()}
