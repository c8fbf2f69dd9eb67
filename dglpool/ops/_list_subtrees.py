"""Every rooted subtree once, as ``(M, T)`` ids and the offsets that group them by root."""

from dglpool.ops._registry import Op, dynamic_size, new_ids

list_subtrees = Op(
    "list_subtrees(Tensor indptr, Tensor indices, int max_size) -> (Tensor, Tensor)",
    lambda indptr, indices, max_size: (new_ids(indptr, dynamic_size(), max_size), new_ids(indptr, indptr.shape[0])),
)
