"""From raw node labels, attributes and degrees to the rows that a network reads."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.preprocessing import StandardScaler

from dglpool.data._graphs import Graphs
from dglpool.data._limits import MAX_FEATURES

KINDS = ("labels", "attributes", "degree", "constant")
_LARGEST_DEGREE = 63


@dataclass
class Encoding:
    """One-hot labels, scaled attributes, one-hot degree and a constant, in that order. Any may be absent."""

    labels: list[list[int]]  # The values seen in each column.
    attribute_means: list[float]
    attribute_scales: list[float]
    degrees: int  # The last of these columns also takes every higher degree.
    constant: bool

    @staticmethod
    def available(graphs: Graphs, kinds: Sequence[str], otherwise: str) -> list[str]:
        absent = {"labels": graphs.node_labels is None, "attributes": graphs.node_attributes is None}
        return [kind for kind in kinds if not absent.get(kind)] or [otherwise]

    @classmethod
    def fit(cls, graphs: Graphs, positions: np.ndarray, kinds: Sequence[str], *, scale: bool = True) -> "Encoding":
        if lacking := [kind for kind in kinds if kind not in cls.available(graphs, KINDS, "")]:
            raise ValueError(
                f"The data has no node {lacking[0]}. "
                f"Choose features from {', '.join(cls.available(graphs, KINDS, ''))}."
            )
        nodes = graphs.nodes_of(positions)
        encoding = cls([], [], [], 0, "constant" in kinds)
        if "labels" in kinds and graphs.node_labels is not None:
            encoding.labels = [np.unique(column[nodes]).tolist() or [0] for column in graphs.node_labels.T]
        if "attributes" in kinds and graphs.node_attributes is not None:
            values = graphs.node_attributes[nodes]
            means, scales = np.zeros(values.shape[1]), np.ones(values.shape[1])
            scaled = scale & ((values != 0) & (values != 1)).any(0)  # Scaling would blow a rare flag up.
            if scaled.any():
                scaler = StandardScaler().fit(values[:, scaled])
                means[scaled], scales[scaled] = scaler.mean_, scaler.scale_
            encoding.attribute_means, encoding.attribute_scales = means.tolist(), scales.tolist()
        if "degree" in kinds:
            encoding.degrees = min(int(graphs.degrees[nodes].max(initial=0)), _LARGEST_DEGREE) + 1
        if encoding.width > MAX_FEATURES:
            raise ValueError(
                f"The node features would be {encoding.width} wide, over the limit of {MAX_FEATURES}. "
                "Integer columns are "
                "categories: store measurements as floats and leave ids out, or choose features=degree."
            )
        return encoding

    @property
    def width(self) -> int:
        return sum(map(len, self.labels)) + len(self.attribute_means) + self.degrees + self.constant

    def check(self, graphs: Graphs, positions: np.ndarray) -> None:
        """Refuses data of another kind, and warns of labels that training never saw."""
        for kind, wanted, values in (
            ("label", self.labels, graphs.node_labels),
            ("attribute", self.attribute_means, graphs.node_attributes),
        ):
            found = 0 if values is None else values.shape[1]
            if wanted and found != len(wanted) and len(positions):
                raise ValueError(
                    f"The model reads {len(wanted)} node {kind} column(s), but this data has {found}. "
                    "Give it data like its training data."
                )
        if self.labels and graphs.node_labels is not None:
            nodes = graphs.nodes_of(positions)
            unseen = {
                i: np.setdiff1d(graphs.node_labels[nodes, i], seen).tolist() for i, seen in enumerate(self.labels)
            }
            if listed := "; ".join(f"{values[:8]} in column {i}" for i, values in unseen.items() if values):
                warnings.warn(f"Node labels not seen in training are encoded as zeros: {listed}.", stacklevel=2)

    def encode(self, graphs: Graphs, nodes: np.ndarray) -> np.ndarray:
        feat = np.zeros((len(nodes), self.width), dtype=np.float32)
        cells, starts, column = feat.reshape(-1), np.arange(len(nodes)) * self.width, 0
        if self.labels and graphs.node_labels is not None:
            for seen, values in zip(self._label_arrays, graphs.node_labels.take(nodes, axis=0).T, strict=True):
                slots = np.minimum(seen.searchsorted(values), len(seen) - 1)
                cells[starts + column + slots] = seen[slots] == values
                column += len(seen)
        if self.attribute_means and graphs.node_attributes is not None:
            feat[:, column : column + len(self.attribute_means)] = (
                graphs.node_attributes[nodes] - self.attribute_means
            ) / self.attribute_scales
            column += len(self.attribute_means)
        if self.degrees:
            cells[starts + column + np.minimum(graphs.degrees.take(nodes), self.degrees - 1)] = 1
        if self.constant:
            feat[:, -1] = 1
        return feat

    @cached_property
    def _label_arrays(self) -> list[np.ndarray]:
        return [np.array(seen) for seen in self.labels]
