import inspect

import dgl
import pytest
import torch

import dglpool
from dglpool.nn import SubGattConv
from tests.support import layer_twins
from tests.support.graphs import AWKWARD, adjacency_of, features, graph, random_batch, undirected
from tests.support.op_twins import paths_from


@pytest.mark.parametrize(("in_feats", "out_feats"), [(3, 10), (10, 3)])
@pytest.mark.parametrize("heads", [1, 3])
@pytest.mark.parametrize(("max_size", "chords"), [(1, False), (3, False), (3, True), (4, True)])
def test_values_and_gradients_match_the_equation(in_feats, out_feats, heads, max_size, chords, device):
    batch = random_batch(9, 1, 6)
    conv = SubGattConv(in_feats, out_feats, heads, max_size=max_size, chords=chords).double()
    samples = dglpool.sample_subtrees(batch, max_size, 5)
    layer_twins.assert_matches(
        conv,
        lambda feat: conv(batch, feat, subtrees=samples),
        lambda feat: layer_twins.subgatt(conv, adjacency_of(batch), feat, samples),
        [features(batch, in_feats)],
        device,
    )


def test_it_takes_the_arguments_of_gatconv_in_their_order():
    for method in "__init__", "forward":
        ours, theirs = (
            list(inspect.signature(getattr(layer, method)).parameters) for layer in (SubGattConv, dgl.nn.GATConv)
        )
        assert ours[: len(theirs)] == theirs


@pytest.mark.parametrize("out_feats", [2, 3])
def test_residual_and_activation(out_feats):
    batch, feat = random_batch(6), torch.randn(6, 4)
    full, plain = (
        SubGattConv(4, out_feats, 2, residual=True, activation=torch.tanh).eval(),
        SubGattConv(4, out_feats, 2).eval(),
    )
    plain.load_state_dict(full.state_dict(), strict=False)
    torch.testing.assert_close(full(batch, feat), (plain(batch, feat) + full.res_fc(feat).view(6, 2, -1)).tanh())


@pytest.mark.parametrize("option", ["feat_drop", "attn_drop"])
def test_dropout_acts_in_training_only(option, device):
    batch, feat, conv = random_batch(6), torch.randn(6, 4, device=device), SubGattConv(4, 4, **{option: 1.0}).to(device)
    assert not conv(batch, feat).any()
    assert conv.eval()(batch, feat).all()


def test_training_draws_afresh_and_eval_ignores_batch_mates(device):
    batch, conv = random_batch(20, 15), SubGattConv(4, 4, num_samples=3).to(device)
    feat = torch.randn(35, 4, device=device)
    assert not torch.equal(conv(batch, feat), conv(batch, feat))
    torch.testing.assert_close(conv.eval()(batch, feat)[20:], conv(dgl.unbatch(batch)[1], feat[20:]))


def test_exact_attention_sees_every_candidate_once(device):
    batch = random_batch(7)
    conv = SubGattConv(4, 4, 2, num_samples=None).to(device)
    _, (subtrees, weights) = conv(batch, torch.randn(7, 4, device=device), get_attention=True)
    neighbors = [batch.predecessors(node).tolist() for node in range(7)]
    assert list(map(tuple, subtrees.tolist())) == [path for root in range(7) for path in paths_from(neighbors, root, 3)]
    torch.testing.assert_close(
        torch.zeros(7, 2, device=device).index_add(0, subtrees[:, 0], weights), torch.ones(7, 2, device=device)
    )


@pytest.mark.parametrize("chords", [False, True])
def test_only_chords_tell_two_triangles_from_a_hexagon(chords, device):
    triangles = undirected(6, (0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3))
    hexagon = undirected(6, *((i, (i + 1) % 6) for i in range(6)))
    conv, feat = SubGattConv(1, 8, num_samples=None, chords=chords).to(device), torch.ones(6, 1, device=device)
    assert torch.allclose(conv(triangles, feat), conv(hexagon, feat), atol=1e-5) != chords


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("options", [{}, {"num_samples": None, "chords": True, "max_size": 4}], ids=str)
def test_awkward_graphs_of_either_id_type(name, options, device):
    batch, conv = AWKWARD[name](), SubGattConv(3, 5, 2, **options).double().to(device).eval()
    feat = features(batch, 3, device)
    out = conv(batch, feat)
    assert out.shape == (batch.num_nodes(), 2, 5)
    assert all(grad.isfinite().all() for grad in torch.autograd.grad(out.sum(), [feat, *conv.parameters()]))
    assert torch.equal(conv(batch.int(), feat), out)


def test_editing_a_graph_in_place_is_seen():
    edited, conv, feat = graph(3, (0, 1)), SubGattConv(2, 2).eval(), torch.randn(3, 2)
    conv(edited, feat)
    edited.add_edges(2, 0)
    assert torch.equal(conv(edited, feat), conv(graph(3, (0, 1), (2, 0)), feat))


def test_edge_weights_are_refused():
    with pytest.raises(ValueError, match="takes no edge_weight"):
        SubGattConv(2, 2)(graph(2, (0, 1)), torch.ones(2, 2), torch.ones(1))
