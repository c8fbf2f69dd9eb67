"""What only a GPU can show. The other tests take the device as a parameter and use CUDA too wherever it exists."""

import copy

import pytest
import torch

from dglpool import ops
from dglpool.ops._native import _current_stream, native
from tests.support.extreme_calls import EXTREME_CALLS
from tests.support.graphs import features, random_batch
from tests.support.networks import NETWORKS
from tests.support.op_calls import CALLS, MIXED, Scene, arguments_of, assert_same, op_of, results_of
from tests.support.processes import python

DATA_DEPENDENT_SIZE = ("segment_topk", "take_rows", "coarsen", "list_subtrees")


def on_gpu(arguments):
    return [
        value.detach().cuda().requires_grad_(value.requires_grad) if torch.is_tensor(value) else value
        for value in arguments
    ]


@pytest.mark.cuda
@pytest.mark.parametrize("call", [*CALLS, *EXTREME_CALLS])
def test_integers_equal_the_cpus_and_floats_repeat_bit_for_bit(call):
    arguments = arguments_of(call, Scene(MIXED), torch.float32) if call in CALLS else EXTREME_CALLS[call](100)
    first, again = (results_of(op_of(call), on_gpu(arguments)) for _ in range(2))
    assert_same(first, results_of(op_of(call), arguments), 1e-4, equal_nan="not finite" in call)
    assert_same(again, first, 0, equal_nan="not finite" in call)


@pytest.mark.cuda
@pytest.mark.parametrize("call", EXTREME_CALLS)
def test_extreme_calls_at_a_small_scale(call):
    """Small enough for compute-sanitizer."""
    arguments = EXTREME_CALLS[call](1)
    assert_same(
        *(results_of(op_of(call), each) for each in (on_gpu(arguments), arguments)),
        1e-4,
        equal_nan="not finite" in call,
    )


@pytest.mark.cuda
@pytest.mark.parametrize("call", CALLS)
def test_kernels_wait_their_turn_on_the_current_stream(call):
    ready = arguments_of(call, Scene(MIXED), torch.float32, "cuda")
    expected = results_of(op_of(call), ready)
    with torch.cuda.stream(torch.cuda.Stream()):
        late = [torch.zeros_like(value) if torch.is_tensor(value) else value for value in ready]
        torch.cuda._sleep(20_000_000)  # A kernel on any other stream would read the zeros.
        for value, source in zip(late, ready, strict=True):
            if torch.is_tensor(value):
                value.copy_(source.detach()).requires_grad_(source.requires_grad)
        assert_same(results_of(op_of(call), late), expected, 0)


def captured(work):
    graph = torch.cuda.CUDAGraph()
    work()
    with torch.cuda.graph(graph):
        return graph, work()


@pytest.mark.cuda
@pytest.mark.parametrize("call", [call for call in CALLS if not call.startswith(DATA_DEPENDENT_SIZE)])
@torch.no_grad()
def test_fixed_shape_ops_can_be_captured(call):
    arguments = arguments_of(call, Scene(MIXED), torch.float32, "cuda")
    graph, outputs = captured(lambda: op_of(call)(*arguments))
    if arguments[0].is_floating_point():
        arguments[0].mul_(2)
    graph.replay()
    torch.testing.assert_close(outputs, op_of(call)(*arguments), rtol=0, atol=0)


@pytest.mark.cuda
def test_a_replay_draws_new_subtrees():
    rows = on_gpu(Scene(MIXED).simple_graph())
    graph, samples = captured(lambda: ops.sample_subtrees(*rows))
    graph.replay()
    first = samples.clone()
    graph.replay()
    assert torch.equal(first[:, :, 0], samples[:, :, 0])
    assert not torch.equal(first, samples)


@pytest.mark.cuda
@pytest.mark.parametrize("kind", NETWORKS)
def test_networks_give_the_cpus_gradients_from_a_cpu_graph(kind):
    net, batch = NETWORKS[kind](3, 2).double().eval(), random_batch(30, 7, 150)
    feat, results = features(batch, 3), []
    for model, (rows,) in (net, [feat]), (copy.deepcopy(net).cuda(), on_gpu([feat])):
        results.append(results_of(lambda rows, *_, model=model: model(batch, rows), [rows, *model.parameters()]))
    assert_same(*results, 1e-8)


@pytest.mark.cuda
def test_bad_offsets_assert_on_the_device():
    code = (
        "import torch, dglpool; print(dglpool.ops.segment_softmax(torch.ones(3).cuda(), torch.tensor([0, 9, "
        "3]).cuda()))"
    )
    result = python("-c", code)
    assert result.returncode != 0
    assert "must not decrease" in result.stdout + result.stderr


def test_a_cpu_only_build_says_how_to_rebuild(monkeypatch):
    monkeypatch.setattr(native, "cuda_targets", "")
    with pytest.raises(RuntimeError, match="DGLPOOL_CUDA=1 pip install"):
        _current_stream(0)
