"""Which of a subtree's non-consecutive slots are joined by an edge, as float32 flags."""

import torch

from dglpool.ops._registry import Op


def count_chords(max_size: int) -> int:
    return (max_size - 1) * (max_size - 2) // 2


subtree_chords = Op(
    "subtree_chords(Tensor subtrees, Tensor indptr, Tensor indices) -> Tensor",
    lambda subtrees, *_: subtrees.new_empty((subtrees.shape[0], count_chords(subtrees.shape[1])), dtype=torch.float32),
)
