"""``functional.normalize`` along the last dimension, in one pass each way rather than a dozen."""

from dglpool.ops._registry import Op

unit_rows = Op(
    "unit_rows(Tensor values) -> Tensor",
    lambda values: values.new_empty(values.shape),
    lambda ctx, output, values: ctx.save_for_backward(values),
    lambda ctx, grad: (_unit_backward(*ctx.saved_tensors, grad),),
)
_unit_backward: Op = Op(
    "unit_rows_backward(Tensor values, Tensor grad) -> Tensor", lambda values, grad: values.new_empty(values.shape)
)
