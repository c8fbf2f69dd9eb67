"""The entries of ``L M R.T`` that a pattern names, for sparse factors. It serves coarsening's backward pass."""

from dglpool.ops._registry import Op

_FACTORS = ", ".join(
    f"Tensor {side}_{part}" for side in ("left", "middle", "right") for part in ("weights", "indptr", "indices")
)

sampled_product = Op(
    f"sampled_product({_FACTORS}, Tensor indptr, Tensor indices, SymInt num_columns) -> Tensor",
    lambda left_weights, *rest: left_weights.new_empty(rest[-2].shape),
)
