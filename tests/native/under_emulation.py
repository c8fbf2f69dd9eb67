"""Needs the instrumented build: test_emulated.py runs this file."""

from contextlib import nullcontext

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import dglpool.ops  # noqa: F401
from tests.native.instrumented import emulating
from tests.support.extreme_calls import EXTREME_CALLS, damaged_arguments
from tests.support.op_calls import CALLS, MIXED, Scene, arguments_of, assert_same, op_of, results_of


def compare(call, arguments, tolerance):
    expected = results_of(op_of(call), arguments)
    with emulating():
        assert_same(results_of(op_of(call), arguments), expected, tolerance, equal_nan="not finite" in call)


@pytest.mark.parametrize("call", CALLS)
def test_mixed_sizes(call):
    compare(call, arguments_of(call, Scene(MIXED), torch.float32), 2e-5)


@pytest.mark.parametrize("call", CALLS)
@settings(max_examples=6)
@given(sizes=st.lists(st.integers(0, 20), min_size=1, max_size=4).filter(sum), degree=st.sampled_from([0, 1, 9]))
def test_random_batches(call, sizes, degree):
    compare(call, arguments_of(call, Scene(sizes, degree=degree, hub=degree / 9)), 1e-11)


@pytest.mark.parametrize("call", EXTREME_CALLS)
def test_extreme_sizes_and_values(call):
    compare(call, EXTREME_CALLS[call](1), 2e-5)


@pytest.mark.parametrize("call", CALLS)
@settings(max_examples=25)
@given(data=st.data())
def test_both_sets_of_kernels_refuse_the_same_damage(call, data):
    arguments, refused = damaged_arguments(call, data), []
    for kernels in nullcontext, emulating:
        try:
            with kernels():
                results_of(op_of(call), arguments)
        except ValueError:
            refused.append(kernels)
    assert len(refused) != 1
