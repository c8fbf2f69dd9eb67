"""From positions in a dataset to what a network takes."""

import numpy as np
import torch

from dglpool.data._dataset import Dataset
from dglpool.data._features import Encoding
from dglpool.graph._batch import EdgeListBatch, offsets_from


def plan_batches(order: np.ndarray, sizes: np.ndarray, batch_size: int, max_nodes: int | None) -> list[np.ndarray]:
    """Cuts ``order`` into batches. A graph with more than ``max_nodes`` nodes is a batch of its own."""
    ends, batches, begin = offsets_from(sizes[order]), [], 0
    while begin < len(order):
        fitting = len(order) if max_nodes is None else int(ends.searchsorted(ends[begin] + max_nodes, side="right")) - 1
        end = max(min(begin + batch_size, fitting), begin + 1)
        batches.append(order[begin:end])
        begin = end
    return batches


def collate(
    dataset: Dataset, indices: np.ndarray, encoding: Encoding, device: torch.device
) -> tuple[EdgeListBatch, torch.Tensor]:
    graphs, positions = dataset._graphs, dataset._positions[indices]
    sources, targets = map(torch.from_numpy, graphs.batch_edges(positions))
    feat = torch.from_numpy(encoding.encode(graphs, graphs.nodes_of(positions))).to(device)
    return EdgeListBatch(graphs.sizes[positions], sources, targets, device), feat
