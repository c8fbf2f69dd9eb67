"""The training loss, and the predictions that a network's outputs stand for."""

import numpy as np
import torch
from sklearn.utils.class_weight import compute_sample_weight
from torch import Tensor

from dglpool.data._targets import Target


class Objective:
    """Cross-entropy or squared error for each target, with missing values masked by a weight of zero."""

    def __init__(self, targets: list[Target], values: np.ndarray, balance_classes: bool, device: torch.device) -> None:
        known = ~np.isnan(values)
        weights = known / max(known.sum(1).mean(), 1e-9) if len(values) else known.astype(float)
        self._targets, self._truths = targets, []
        for i, target in enumerate(targets):
            if balance_classes and target.classes:
                weights[known[:, i], i] *= compute_sample_weight("balanced", values[known[:, i], i])
            truth = torch.from_numpy(np.nan_to_num((values[:, i] - target.mean) / target.scale))
            self._truths.append(truth.to(device, torch.int64 if target.classes else torch.float32))
        self._weights = torch.from_numpy(weights.T).to(device, torch.float32)

    def total(self, level_outputs: Tensor, indices: Tensor) -> Tensor:
        """The sum over these graphs of the mean over levels. The outputs are (levels, graphs, columns)."""
        parts = _by_target(self._targets, level_outputs)
        losses = []
        for target, outputs, truths, weights in zip(self._targets, parts, self._truths, self._weights, strict=True):
            truth = truths[indices][None, :, None].expand(len(outputs), -1, 1)
            errors = -outputs.log_softmax(2).gather(2, truth) if target.classes else (outputs - truth).square()
            losses.append((errors * (weights[indices] / len(outputs))[:, None]).sum())
        return sum(losses[1:], losses[0])


def predictions_of(targets: list[Target], outputs: Tensor) -> list[np.ndarray]:
    """For each target, (graphs, classes) probabilities or (graphs,) numbers."""
    parts = _by_target(targets, outputs.double())
    return [
        (part.softmax(-1) if target.classes else part[..., 0] * target.scale + target.mean).numpy()
        for target, part in zip(targets, parts, strict=True)
    ]


def _by_target(targets: list[Target], outputs: Tensor) -> tuple[Tensor, ...]:
    return (outputs,) if len(targets) == 1 else outputs.split([target.width for target in targets], dim=-1)
