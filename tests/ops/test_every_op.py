"""What must hold for all ops alike."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.autograd import forward_ad

import dglpool.ops  # noqa: F401
from dglpool.ops._native import native
from tests.support import op_twins
from tests.support.op_calls import (
    CALLS,
    DIFFERENTIABLE,
    MIXED,
    TINY,
    Scene,
    arguments_of,
    assert_same,
    op_of,
    results_of,
)
from tests.support.processes import succeed

# The sampler has no single right answer: see test_sample_subtrees.py.
WITH_TWINS = [call for call in CALLS if not call.startswith("sample_subtrees")]


def check_against_twin(call, make_scene, dtype, device, tolerance):
    expected = results_of(getattr(op_twins, call.split()[0]), arguments_of(call, make_scene()))
    assert_same(results_of(op_of(call), arguments_of(call, make_scene(), dtype, device)), expected, tolerance)


def test_the_calls_cover_every_kernel():
    kernels = {
        name.removesuffix("_backward") for name in dir(native) if hasattr(torch.ops.dglpool, name) and name[0] != "_"
    }
    assert kernels == {call.split()[0] for call in CALLS}


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-11), (torch.float32, 2e-5)])
@pytest.mark.parametrize("call", WITH_TWINS)
def test_values_and_gradients_match_the_twin(call, dtype, tolerance, device):
    check_against_twin(call, lambda: Scene(MIXED), dtype, device, tolerance)


@pytest.mark.parametrize("call", WITH_TWINS)
@given(
    sizes=st.lists(st.integers(0, 20), min_size=1, max_size=5).filter(sum),
    seed=st.integers(0, 999),
    degree=st.sampled_from([0, 1, 9]),
)
def test_random_batches_match_the_twin(call, sizes, seed, degree, device):
    check_against_twin(call, lambda: Scene(sizes, seed, degree, hub=degree / 9), torch.float64, device, 1e-11)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("call", DIFFERENTIABLE)
def test_half_precision_is_accumulated_in_float32(call, dtype, device):
    narrow = arguments_of(call, Scene((3, 0, 300)), dtype, device)
    wide = [
        value.detach().float().requires_grad_(value.requires_grad) if getattr(value, "dtype", None) == dtype else value
        for value in narrow
    ]
    actual = results_of(op_of(call), narrow)
    assert {value.dtype for value in actual if value.is_floating_point()} == {dtype}
    assert_same(actual, results_of(op_of(call), wide), 4 * torch.finfo(dtype).eps)


@pytest.mark.parametrize("call", CALLS)
def test_int32_ids_and_any_strides_give_the_same(call, device):
    def awkward(value):
        if not isinstance(value, torch.Tensor):
            return value
        spaced = torch.stack([value, value], -1).detach()
        return (spaced if value.is_floating_point() else spaced.int())[..., 1].requires_grad_(value.requires_grad)

    arguments = arguments_of(call, Scene(TINY), device=device)
    assert_same(
        results_of(op_of(call), [awkward(value) for value in arguments]), results_of(op_of(call), arguments), 1e-13
    )


@pytest.mark.parametrize("call", CALLS)
def test_results_repeat_bit_for_bit_with_any_thread_count(call, device):
    arguments, before, results = arguments_of(call, Scene(MIXED), torch.float32, device), torch.get_num_threads(), []
    try:
        for threads in 1, 3, 3:
            torch.set_num_threads(threads)
            results.append(results_of(op_of(call), arguments))
    finally:
        torch.set_num_threads(before)
    assert_same(results[2], results[1], 0)
    assert_same(results[1], results[0], 1e-6)


@pytest.mark.parametrize("call", DIFFERENTIABLE)
def test_gradcheck(call, device):
    assert torch.autograd.gradcheck(op_of(call), arguments_of(call, Scene(TINY), device=device), fast_mode=True)


@pytest.mark.parametrize("call", DIFFERENTIABLE)
def test_second_derivatives_are_right_or_refused(call, device):
    arguments = arguments_of(call, Scene(TINY), device=device)
    if call.startswith(("segment", "aggregate", "edge_dot", "project")):
        assert torch.autograd.gradgradcheck(op_of(call), arguments, fast_mode=True)
    else:
        with pytest.raises(RuntimeError, match="no second derivative"):
            torch.autograd.gradgradcheck(op_of(call), arguments, fast_mode=True)


@pytest.mark.parametrize("call", DIFFERENTIABLE)
def test_forward_mode_tangents_are_refused(call):
    first, *rest = arguments_of(call, Scene(TINY))
    with forward_ad.dual_level(), torch.no_grad(), pytest.raises((RuntimeError, NotImplementedError), match="jvp"):
        op_of(call)(forward_ad.make_dual(first.detach(), torch.ones_like(first)), *rest)


@pytest.mark.skipif(not hasattr(torch.library, "opcheck"), reason="this torch has no opcheck")
@pytest.mark.parametrize("call", CALLS)
def test_opcheck(call, device):
    results = torch.library.opcheck(op_of(call).default, arguments_of(call, Scene(TINY), torch.float32, device))
    assert set(results.values()) == {"SUCCESS"}


def test_processors_without_avx2_get_the_same_results():
    code = (
        "import sys, pytest; from dglpool.ops._native import native; native.disable_avx2(); "
        "sys.exit(pytest.main(sys.argv[1:]))"
    )
    assert " passed" in succeed(
        "-c", code, "-q", "-m", "not cuda", f"{__file__}::test_values_and_gradients_match_the_twin"
    )
