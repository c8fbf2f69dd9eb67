"""A sparse matrix in compressed rows. An edge from u to v is the entry [v, u]."""

from typing import NamedTuple

import torch
from torch import Tensor

from dglpool.ops._aggregate import aggregate, aggregate_transposed
from dglpool.ops._normalize import normalize
from dglpool.ops._pattern import offsets_of, row_ids
from dglpool.ops._segment_sum import segment_sum
from dglpool.ops._take_rows import take_rows


class Matrix(NamedTuple):
    weights: Tensor
    indptr: Tensor
    indices: Tensor
    num_columns: int
    symmetric: bool = False  # Known to be, which spares the backward pass a transposition.

    def times(self, values: Tensor) -> Tensor:
        return aggregate(values, self.indptr, self.indices, self.weights, self.symmetric)

    def transposed_times(self, values: Tensor) -> Tensor:
        return aggregate_transposed(values, self.indptr, self.indices, self.weights, self.num_columns)

    def row_sums(self) -> Tensor:
        return segment_sum(self.weights, self.indptr, False)

    def row_ids(self) -> Tensor:
        return row_ids(self.indptr, self.indices.shape[0])

    def with_weights(self, weights: Tensor) -> "Matrix":
        return Matrix(weights, self.indptr, self.indices, self.num_columns)

    def normalized(self) -> "Matrix":
        """``D^-1/2 A D^-1/2``, where D holds the row sums."""
        weights, _ = normalize(self.weights, self.indptr, self.indices, self.num_columns, True)
        return Matrix(weights, *self[1:])

    def column_normalized(self) -> "Matrix":
        return self.with_weights(normalize(self.weights, self.indptr, self.indices, self.num_columns, False)[0])

    def rows(self, ids: Tensor) -> "Matrix":
        indptr, indices, entries = take_rows(self.indptr, self.indices, ids, False)
        return Matrix(self.weights.index_select(0, entries), indptr, indices, self.num_columns)

    def induced(self, ids: Tensor) -> "Matrix":
        indptr, indices, entries = take_rows(self.indptr, self.indices, ids, True)
        return Matrix(self.weights.index_select(0, entries), indptr, indices, ids.shape[0], self.symmetric)

    def without_loops(self) -> "Matrix":
        off_diagonal = self.row_ids() != self.indices
        entries = off_diagonal.nonzero()[:, 0]
        indptr = torch.nn.functional.pad(off_diagonal.cumsum(0), (1, 0)).index_select(0, self.indptr)
        return Matrix(self.weights.index_select(0, entries), indptr, self.indices.index_select(0, entries), *self[3:])

    def with_loops(self) -> "Matrix":
        """Adds a loop of weight 1 to each node that has none."""
        rows = self.row_ids()
        missing = torch.ones(self.num_columns, dtype=torch.bool, device=rows.device)
        missing[rows[rows == self.indices]] = False
        nodes = missing.nonzero()[:, 0]
        rows, order = torch.cat([rows, nodes]).sort(stable=True)
        weights = torch.cat([self.weights, self.weights.new_ones(nodes.shape)]).index_select(0, order)
        return Matrix(weights, offsets_of(rows, self.num_columns), torch.cat([self.indices, nodes])[order], *self[3:])
