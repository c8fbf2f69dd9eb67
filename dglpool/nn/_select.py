"""The select step of the poolers that keep their best nodes."""

from fractions import Fraction
from numbers import Real
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dglpool.graph._batch import FlatBatch, weight_dtype
from dglpool.ops._arguments import checked_choice, checked_count
from dglpool.ops._project import project
from dglpool.ops._segment_topk import segment_topk


class Selection(NamedTuple):
    node_ids: Tensor
    sizes: np.ndarray
    offsets: Tensor


def exact_ratio(ratio: float) -> Fraction:
    """The ratio as the user meant it: 0.07 of 100 is 7, whatever its float says."""
    if not isinstance(ratio, Real) or isinstance(ratio, bool) or not 0 < float(ratio) <= 1:
        raise ValueError(f"ratio must be above 0 and at most 1, but got {ratio!r}. For a fixed number of nodes, use k.")
    return Fraction(str(ratio)).limit_denominator(10**6)


class Selector:
    def __init__(self, ratio: float, k: int | None, rounding: str = "ceil") -> None:
        self._numerator, self._denominator = exact_ratio(ratio).as_integer_ratio()
        self._k = None if k is None else checked_count("k", k)
        self._round_up = (
            self._denominator - 1 if checked_choice("rounding", rounding, ("ceil", "floor")) == "ceil" else 0
        )

    def __call__(self, batch: FlatBatch, ranks: Tensor) -> Selection:
        wanted = self._k or np.maximum((batch.sizes * self._numerator + self._round_up) // self._denominator, 1)
        sizes = np.minimum(batch.sizes, wanted)
        node_ids, offsets = segment_topk(ranks, batch.offsets, torch.from_numpy(sizes).to(ranks.device))
        return Selection(node_ids, sizes, offsets)

    def __str__(self) -> str:
        return f"k={self._k}" if self._k else f"ratio={self._numerator / self._denominator:g}"


def score_rows(feat: Tensor, weight: Tensor) -> Tensor:
    """``feat @ weight.T`` in at least float32, so that half precision does not make ties."""
    dtype = weight_dtype(feat)
    return project(weight if weight.dtype == dtype else weight.to(dtype), feat)
