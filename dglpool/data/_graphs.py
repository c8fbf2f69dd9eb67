"""Many graphs in a few flat arrays."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dglpool.graph._batch import offsets_from


@dataclass
class Graphs:
    """Edges are grouped by graph, and their ends count from 0 within it."""

    sizes: np.ndarray
    edge_counts: np.ndarray
    sources: np.ndarray
    targets: np.ndarray
    node_labels: np.ndarray | None = None  # Categories, (nodes, columns).
    node_attributes: np.ndarray | None = None  # float32, (nodes, columns).
    edge_data: dict[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.sizes, self.edge_counts = (np.asarray(counts, dtype=np.int64) for counts in (self.sizes, self.edge_counts))
        self.sources, self.targets = (np.asarray(ends, dtype=np.int32) for ends in (self.sources, self.targets))
        self.node_offsets, self.edge_offsets = offsets_from(self.sizes), offsets_from(self.edge_counts)

    @cached_property
    def degrees(self) -> np.ndarray:
        """In-degrees, without self-loops."""
        targets = np.repeat(self.node_offsets[:-1], self.edge_counts)
        targets += self.targets
        nodes = self.node_offsets[-1]
        targets[self.sources == self.targets] = nodes
        return np.bincount(targets, minlength=nodes + 1)[:nodes].astype(np.int32)

    @cached_property
    def digest(self) -> str:
        """Changes with anything that a network would see."""
        digest = hashlib.sha256()
        for array in self.sizes, self.edge_counts, self.sources, self.targets, self.node_labels, self.node_attributes:
            digest.update(b"-" if array is None else array.ravel().data)
        return digest.hexdigest()

    def nodes_of(self, graphs: np.ndarray) -> np.ndarray:
        return _ranges(self.node_offsets[graphs], self.sizes[graphs])

    def edges_of(self, graphs: np.ndarray) -> np.ndarray:
        return _ranges(self.edge_offsets[graphs], self.edge_counts[graphs])

    def batch_edges(self, graphs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The edges of these graphs side by side, with batch-wide ids."""
        edges = self.edges_of(graphs)
        shift = offsets_from(self.sizes[graphs])[:-1].repeat(self.edge_counts[graphs])
        return self.sources.take(edges) + shift, self.targets.take(edges) + shift


def _ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    positions = (starts - offsets_from(counts)[:-1]).repeat(counts)
    positions += np.arange(len(positions))
    return positions


def first_of_each_edge(sources: np.ndarray, targets: np.ndarray, num_nodes: int) -> np.ndarray | slice:
    """Picks each distinct edge's first line, by source and then target. Many archives list every line twice."""
    keys = sources.astype(np.int64)
    keys *= num_nodes
    keys += targets
    if (keys[1:] > keys[:-1]).all():
        return slice(None)
    order = keys.argsort(kind="stable")
    keys.sort()
    return order[np.concatenate([[True], keys[1:] != keys[:-1]])]
