"""Rearrangements of compressed rows, in plain torch, for the paths that are seldom taken."""

import torch
from torch import Tensor


def row_ids(indptr: Tensor, num_entries: int) -> Tensor:
    return torch.repeat_interleave(indptr.diff(), output_size=num_entries).long()


def offsets_of(sorted_ids: Tensor, count: int) -> Tensor:
    return torch.searchsorted(sorted_ids, torch.arange(count + 1, device=sorted_ids.device))


def transpose(matrix: tuple[Tensor, ...], num_columns: int) -> tuple[Tensor, Tensor, Tensor]:
    weights, indptr, indices = matrix
    columns, order = indices.sort(stable=True)
    return weights[order], offsets_of(columns, num_columns), row_ids(indptr, indices.shape[0])[order]
