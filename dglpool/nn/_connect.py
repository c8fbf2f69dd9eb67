"""The connect step: the pooled adjacency, from a sparse or a dense assignment."""

import numpy as np
import torch
from torch import Tensor

from dglpool.graph._batch import FlatBatch, MatrixBatch, offsets_from
from dglpool.graph._matrix import Matrix
from dglpool.nn._select import Selection
from dglpool.ops._coarsen import coarsen
from dglpool.ops._segment_matmul import segment_outer


def connect_neighborhoods(batch: FlatBatch, adjacency: Matrix, assignment: Matrix, kept: Selection) -> Matrix:
    """``S A S.T``, where each row of the sparse S is a kept node's neighbourhood."""
    weights, indptr, indices = coarsen(
        *assignment[:3], *adjacency[:3], batch.offsets, kept.offsets, adjacency.symmetric
    )
    return Matrix(weights, indptr, indices, kept.node_ids.shape[0], adjacency.symmetric)


def connect_clusters(adjacency: Matrix, assignment: Tensor, offsets: Tensor) -> Tensor:
    """Each graph's ``P.T A P`` for a dense P of shape (nodes, clusters), as (graphs, clusters, clusters)."""
    return segment_outer(assignment, adjacency.times(assignment), offsets)


def normalize_blocks(blocks: Tensor) -> Tensor:
    """``D^-1/2 A D^-1/2`` for each dense block. A row that sums to zero stays zero."""
    factors = inverse_sqrt(blocks.sum(2))
    return blocks * factors[:, :, None] * factors[:, None, :]


def is_divisor(sums: Tensor) -> Tensor:
    """False at zero, and at sums so small that a quotient's gradient could overflow. The normalize op agrees."""
    return sums > torch.finfo(sums.dtype).tiny ** 0.5


def inverse_sqrt(sums: Tensor) -> Tensor:
    usable = is_divisor(sums)
    return torch.where(usable, sums, 1).rsqrt() * usable


def blocks_to_batch(blocks: Tensor, sizes: np.ndarray, loops: bool) -> MatrixBatch:
    """Complete graphs from dense blocks, one for each size that is not zero."""
    graphs, clusters, _ = blocks.shape
    cells = torch.arange(clusters * clusters, device=blocks.device)
    if not loops:
        cells = cells[1:].view(clusters - 1, clusters + 1)[:, :-1].flatten()
    indices = cells % clusters + clusters * torch.arange(graphs, device=blocks.device)[:, None]
    indptr = torch.arange(graphs * clusters + 1, device=blocks.device) * (clusters if loops else clusters - 1)
    matrix = Matrix(blocks.flatten(1).index_select(1, cells).flatten(), indptr, indices.flatten(), graphs * clusters)
    return MatrixBatch(sizes, torch.from_numpy(offsets_from(sizes)).to(blocks.device), matrix)
