"""Flat batches: what the networks pass from level to level, since building a DGLGraph costs more than a layer."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from dglpool.graph._matrix import Matrix
from dglpool.ops._native import native

T = TypeVar("T")


def offsets_from(sizes: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(sizes) + 1, dtype=np.int64)
    sizes.cumsum(out=offsets[1:])
    return offsets


def weight_dtype(feat: Tensor) -> torch.dtype:
    """Weights and scores stay in float32 beside half-precision features."""
    return torch.float64 if feat.dtype == torch.float64 else torch.float32


class FlatBatch(ABC):
    """Graphs side by side. ``sizes`` is on the host and all else on the features' device."""

    def __init__(self, sizes: np.ndarray, offsets: Tensor, num_nodes: int) -> None:
        self.sizes, self.offsets, self.num_nodes = sizes, offsets, num_nodes

    @abstractmethod
    def adjacency(self, dtype: torch.dtype) -> Matrix:
        """The weights as given, with repeated edges added up."""

    @abstractmethod
    def with_loops(self, dtype: torch.dtype) -> Matrix:
        """The adjacency with a loop of weight 1 on each node that has none."""

    def normalized(self, dtype: torch.dtype) -> Matrix:
        """The Â of a graph convolution."""
        return self.with_loops(dtype).normalized()


class MatrixBatch(FlatBatch):
    """A batch that a pooler made."""

    def __init__(self, sizes: np.ndarray, offsets: Tensor, matrix: Matrix) -> None:
        super().__init__(sizes, offsets, matrix.num_columns)
        self.matrix = matrix

    def adjacency(self, dtype: torch.dtype) -> Matrix:
        return self.matrix

    def with_loops(self, dtype: torch.dtype) -> Matrix:
        return self.matrix.with_loops()


class _Loops(IntEnum):
    KEEP, ADD, DROP = range(3)


class EdgeListBatch(FlatBatch):
    """A batch given by its edges, on the host. It compresses them once for each form that a layer asks for."""

    def __init__(self, sizes: np.ndarray, sources: Tensor, targets: Tensor, device: torch.device) -> None:
        offsets = offsets_from(sizes)
        with torch.inference_mode(False):
            self._host_offsets = torch.from_numpy(offsets)
            super().__init__(sizes, self._host_offsets.to(device), int(offsets[-1]))
        self.sources, self.targets = sources, targets
        self._cache: dict[Any, Any] = {}

    def adjacency(self, dtype: torch.dtype) -> Matrix:
        return self._cached((_Loops.KEEP, dtype), lambda: self._compress(_Loops.KEEP, dtype, False)[0])

    def with_loops(self, dtype: torch.dtype) -> Matrix:
        return self._cached((_Loops.ADD, dtype), lambda: self._compress(_Loops.ADD, dtype, False)[0])

    def normalized(self, dtype: torch.dtype) -> Matrix:
        return self._cached(("normalized", dtype), lambda: self.with_loops(dtype).normalized())

    def neighbors(self) -> Matrix:
        """Sorted, distinct in-neighbours without loops, as the sampler wants them."""
        return self._cached(_Loops.DROP, lambda: self._compress(_Loops.DROP, torch.float32, False)[0])

    def between(self, kept: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The edges between these nodes, on the host: renumbered sources and targets, ids, and each graph's count."""
        return native.surviving_edges(self.sources, self.targets, self._host_offsets, self.num_nodes, kept.cpu())

    def weighted_matrix(self, edge_weight: Tensor, dtype: torch.dtype, add_loops: bool) -> Matrix:
        loops = _Loops.ADD if add_loops else _Loops.KEEP
        added_loops, edge_to_entry = self._cached(("places", loops, dtype), lambda: self._locate_edges(loops, dtype))
        # A transposed product sums repeated edges in a fixed order, which index_add does not on CUDA.
        sums = edge_to_entry.transposed_times(edge_weight.to(dtype))
        return added_loops.with_weights(added_loops.weights + sums)

    def _locate_edges(self, loops: _Loops, dtype: torch.dtype) -> tuple[Matrix, Matrix]:
        matrix, places = self._compress(loops, dtype, True)
        ones = torch.ones_like(places, dtype=dtype)
        indptr = torch.arange(len(places) + 1, device=places.device)
        added = torch.ones_like(matrix.weights).index_fill_(0, places, 0)
        return matrix.with_weights(added), Matrix(ones, indptr, places, len(added))

    def _compress(self, loops: _Loops, dtype: torch.dtype, locate_edges: bool) -> tuple[Matrix, Tensor]:
        *tensors, symmetric = native.compress_edges(
            self.sources, self.targets, self._host_offsets, self.num_nodes, loops, locate_edges
        )
        indptr, indices, counts, places = (tensor.to(self.offsets.device) for tensor in tensors)
        return Matrix(counts.to(dtype), indptr, indices, self.num_nodes, symmetric), places

    def _cached(self, key: Any, build: Callable[[], T]) -> T:
        if key not in self._cache:
            with torch.inference_mode(False):  # A later training step must be able to save these for backward.
                self._cache[key] = build()
        return self._cache[key]


class WeightedBatch(FlatBatch):
    """An edge list with the caller's weights, which are never cached."""

    def __init__(self, edges: EdgeListBatch, edge_weight: Tensor) -> None:
        super().__init__(edges.sizes, edges.offsets, edges.num_nodes)
        self.edges, self.edge_weight = edges, edge_weight

    def adjacency(self, dtype: torch.dtype) -> Matrix:
        return self.edges.weighted_matrix(self.edge_weight, dtype, add_loops=False)

    def with_loops(self, dtype: torch.dtype) -> Matrix:
        return self.edges.weighted_matrix(self.edge_weight, dtype, add_loops=True)
