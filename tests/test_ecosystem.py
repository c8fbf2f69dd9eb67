"""The layers and networks in the rest of PyTorch."""

import copy
import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import dgl
import pytest
import torch
from torch.utils.checkpoint import checkpoint

from dglpool import nn, ops, sample_subtrees
from tests.support.graphs import features, random_batch
from tests.support.networks import NETWORKS
from tests.support.op_calls import assert_same, results_of
from tests.support.runs import cliques

every_network = pytest.mark.parametrize("kind", NETWORKS)


def make(kind, device="cpu"):
    batch = random_batch(9, 14, 5)
    return NETWORKS[kind](3, 2).to(device).eval(), batch, torch.randn(28, 3).to(device).requires_grad_()


@pytest.fixture
def _compiler():
    if not torch._dynamo.is_dynamo_supported():
        pytest.skip("this torch cannot compile on this Python")
    torch._dynamo.reset()


@pytest.mark.usefixtures("_compiler")
def test_the_ops_compile_as_one_graph(device):
    def program(values, offsets, indptr, indices):
        kept, _ = ops.segment_topk(values, offsets, 2)
        return ops.segment_softmax(values * 2, offsets)[kept], ops.sample_subtrees(indptr, indices, seed=3)

    ids = [torch.tensor(each, device=device) for each in ([0, 1, 6], [0, 1, 3, 4], [1, 0, 2, 1])]
    arguments = [torch.randn(6, device=device, requires_grad=True), *ids]
    # Torch 2.3's inductor has no backward through a size that depends on the data, not even for its own nonzero.
    compiled = torch.compile(program, fullgraph=True, backend="inductor" if torch.__version__ >= "2.4" else "aot_eager")
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        assert_same(results_of(compiled, arguments), results_of(program, arguments), 1e-6)
    draw = torch.compile(ops.sample_subtrees, fullgraph=True, backend="aot_eager")
    assert not torch.equal(draw(*ids[1:]), draw(*ids[1:]))


@pytest.mark.usefixtures("_compiler")
@pytest.mark.parametrize("kind", ["attpool-local", "sag", "asap", "mincut", "subgattpool"])
def test_compiled_networks_give_eagers_results(kind, device):
    net, batch, feat = make(kind, device)
    assert_same(
        results_of(torch.compile(net, backend="aot_eager"), [batch, feat]), results_of(net, [batch, feat]), 1e-5
    )


@pytest.mark.usefixtures("_compiler")
def test_a_compiled_model_can_read_the_pooled_graph():
    pool, batch = nn.TopKPool(3), random_batch(9, 14)

    def program(graph, feat):
        pooled = pool(graph, feat)
        return pooled.feat, sample_subtrees(pooled.graph, seed=0)

    arguments = [batch, torch.randn(23, 3, requires_grad=True)]
    assert_same(
        results_of(torch.compile(program, backend="aot_eager"), arguments), results_of(program, arguments), 1e-6
    )


@every_network
def test_bfloat16_autocast(kind, device):
    net, batch, feat = make(kind, device)
    with torch.autocast(device.type, torch.bfloat16):
        details = net(batch, feat, get_details=True)
    (details.logits.sum() + details.loss).backward()
    assert all(parameter.grad.isfinite().all() for parameter in net.parameters())
    torch.testing.assert_close(details.logits.float(), net(batch, feat), rtol=0.1, atol=0.1)


@every_network
def test_a_graph_first_seen_in_inference_mode_can_be_trained_on(kind, device):
    net, batch, feat = make(kind, device)
    with torch.inference_mode():
        inferred = net(batch, feat)
    logits, grad = results_of(net, [batch, feat])
    torch.testing.assert_close(logits, inferred.cpu())
    assert grad.abs().sum() > 0


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing_recomputes_with_the_same_subtrees(reentrant, device):
    conv, batch, grads = nn.SubGattConv(3, 4, num_samples=2).double().to(device), random_batch(30), []
    feat = features(batch, 3, device)
    for run in conv, lambda *inputs: checkpoint(conv, *inputs, use_reentrant=reentrant):
        torch.manual_seed(1)
        feat.grad = None
        run(batch, feat).square().sum().backward()
        grads.append(feat.grad)
    assert torch.equal(*grads)


@every_network
def test_deep_copy_pickle_and_state_dict(kind):
    net, batch, feat = make(kind)
    expected, saved, fresh = net(batch, feat), io.BytesIO(), make(kind)[0]
    torch.save(net.state_dict(), saved)
    fresh.load_state_dict(torch.load(io.BytesIO(saved.getvalue()), weights_only=True))
    for twin in copy.deepcopy(net), pickle.loads(pickle.dumps(net)), fresh:
        assert torch.equal(twin(pickle.loads(pickle.dumps(batch)), feat), expected)


def sample_in_worker(items):
    batch = dgl.batch([graph for graph, _ in items])
    return sample_subtrees(batch, seed=0)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_data_loader_workers_run_the_kernels(start):
    data = cliques(400)
    expected = [sample_in_worker(data[:200]), sample_in_worker(data[200:])]  # The parent's threads are running by now.
    loader = torch.utils.data.DataLoader(
        data, 200, collate_fn=sample_in_worker, num_workers=1, multiprocessing_context=start, timeout=120
    )
    assert_same(list(loader), expected, 0)


@pytest.mark.parametrize("kind", ["attpool-local", "subgattpool"])
def test_calls_from_several_threads(kind, device):
    net, batch, feat = make(kind, device)
    with ThreadPoolExecutor(4) as pool:
        for result in list(pool.map(lambda _: results_of(net, [batch, feat]), range(40))):
            assert_same(result, results_of(net, [batch, feat]), 1e-6)
