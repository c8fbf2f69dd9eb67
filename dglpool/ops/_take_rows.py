"""The chosen rows of a square pattern, or the subgraph that they induce: indptr, indices and source entries."""

from torch import Tensor

from dglpool.ops._registry import Op, dynamic_size, new_ids


def _fake(indptr: Tensor, indices: Tensor, rows: Tensor, induced: bool) -> tuple[Tensor, Tensor, Tensor]:
    entries = dynamic_size()
    return new_ids(indptr, rows.shape[0] + 1), new_ids(indptr, entries), new_ids(indptr, entries)


take_rows = Op("take_rows(Tensor indptr, Tensor indices, Tensor rows, bool induced) -> (Tensor, Tensor, Tensor)", _fake)
