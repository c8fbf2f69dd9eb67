"""No input corrupts memory. tests/native/test_sanitized.py runs these again under the sanitizers."""

import contextlib

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from dglpool import ops
from tests.support.extreme_calls import damaged_arguments
from tests.support.op_calls import CALLS, op_of, results_of

t = torch.tensor


@pytest.mark.parametrize("call", CALLS)
@settings(max_examples=60)
@given(data=st.data())
def test_a_damaged_argument_gives_a_result_or_a_value_error(call, data):
    arguments = damaged_arguments(call, data)
    with contextlib.suppress(ValueError):
        assert results_of(op_of(call), arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ops.segment_softmax(torch.ones(3), t([1, 3])), "offsets must start at 0"),
        (lambda: ops.segment_softmax(torch.ones(3), t([0, 2])), "must end at .* 3, but ends at 2"),
        (lambda: ops.segment_softmax(torch.ones(3), t([0, 9, 3])), "falls from 9 to 3 at position 2"),
        (lambda: ops.segment_softmax(torch.ones(3), t([0.0, 3.0])), "offsets must hold int32 or int64"),
        (lambda: ops.segment_softmax(t([1, 2]), t([0, 2])), "values must hold floats"),
        (lambda: ops.segment_softmax(t([True]), t([0, 1])), "dtype torch.bool|[Bb]ool"),
        (lambda: ops.segment_topk(torch.ones(3), t([0, 3]), -1), "k must not be negative"),
        (lambda: ops.segment_topk(torch.ones(3), t([0, 3]), t([1, 1])), r"k must have shape \(1,\)"),
        (lambda: ops.sample_subtrees(t([0, 1, 2]), t([1, 2])), "indices must be from 0 to 1, but position 1 holds 2"),
        (lambda: ops.sample_subtrees(t([0, 1, 2]), t([0, 0])), "free of self-loops, but row 0"),
        (lambda: ops.sample_subtrees(t([0, 1, 2]), t([1, 0]), 9), "max_size must be from 1 to 8"),
        (lambda: ops.sample_subtrees(t([0, 1, 2]), t([1, 0]), 3, 10**9), "num_samples must be from 1 to 4096"),
        (lambda: torch.ops.dglpool.normalize(t([-1.0]), t([0, 1]), t([0]), 1, True), "must not be negative"),
    ],
)
def test_errors_name_the_argument_and_the_value(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_list_is_not_a_tensor():
    with pytest.raises(TypeError, match="offsets must be a tensor"):
        ops.segment_softmax(torch.ones(3), [0, 3])
