"""Torch ops on plain tensors. This package never imports DGL."""

# Importing a module registers its ops as torch.ops.dglpool.*.
from dglpool.ops import (  # noqa: F401
    _coarsen,
    _gate_rows,
    _list_subtrees,
    _local_attention,
    _neighbor_max,
    _normalize,
    _project,
    _segment_matmul,
    _subtree_attention,
    _subtree_chords,
    _take_rows,
    _unit_rows,
)
from dglpool.ops._sample_subtrees import sample_subtrees
from dglpool.ops._segment_softmax import segment_softmax
from dglpool.ops._segment_topk import segment_topk

__all__ = ["sample_subtrees", "segment_softmax", "segment_topk"]
