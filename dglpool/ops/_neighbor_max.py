"""The largest value among each row's neighbours, column by column."""

from dglpool.ops._registry import Op

neighbor_max = Op(
    "neighbor_max(Tensor values, Tensor indptr, Tensor indices) -> Tensor",
    lambda values, indptr, indices: values.new_empty((indptr.shape[0] - 1, *values.shape[1:])),
    lambda ctx, largest, values, indptr, indices: ctx.save_for_backward(values, largest, indptr, indices),
    lambda ctx, grad: (_max_backward(grad, *ctx.saved_tensors),),
)
_max_backward: Op = Op(
    "neighbor_max_backward(Tensor grad, Tensor values, Tensor largest, Tensor indptr, Tensor indices) -> Tensor",
    lambda grad, values, *_: grad.new_empty(values.shape),
)
