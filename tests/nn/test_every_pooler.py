"""One suite for all poolers, over the inputs that break other libraries."""

import copy
from functools import partial

import dgl
import pytest
import torch

from dglpool import nn
from tests.support.graphs import AWKWARD, adjacency_of, features, graph, paths, random_batch, undirected

SELECTING = {
    "local": nn.AttPool,
    "global": partial(nn.AttPool, attention="global"),
    "topk": nn.TopKPool,
    "sag": nn.SAGPool,
    "asap": nn.ASAPool,
}
SOFT = {
    "diffpool": partial(nn.DiffPool, num_clusters=3),
    "mincut": partial(nn.MinCutPool, num_clusters=3),
    "dmon": partial(nn.DMoNPool, num_clusters=3),
}
POOLERS = SELECTING | SOFT
every_pooler = pytest.mark.parametrize("kind", POOLERS)
every_selector = pytest.mark.parametrize("kind", SELECTING)


def make(kind, device="cpu", width=4, **options):
    return POOLERS[kind](width, **options).double().to(device)


def by_first_feature(kind, device, **options):
    """A pooler whose score, on an edgeless graph, rises with the one feature."""
    pool = make(kind, device, 1, **options)
    for parameter in pool.parameters():
        torch.nn.init.ones_(parameter)
    return pool


def column(values, device):
    return torch.tensor(values, dtype=torch.float64, device=device)[:, None]


@every_pooler
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_graphs_pool_as_each_would_alone(kind, name, device):
    batch, pool = AWKWARD[name](), make(kind, device)
    feat = features(batch, 4, device)
    weights = torch.ones(batch.num_edges(), dtype=torch.float64, device=device, requires_grad=True)
    pooled = pool(batch, feat, weights)
    alone = [
        pool(part, rows)
        for part, rows in zip(dgl.unbatch(batch), feat.split(batch.batch_num_nodes().tolist()), strict=True)
    ]
    assert [part.num_nodes() for part in dgl.unbatch(pooled.graph)] == [len(each.feat) for each in alone]
    assert torch.equal(pooled.graph.batch_num_nodes() == 0, batch.batch_num_nodes() == 0)
    torch.testing.assert_close(pooled.feat, torch.cat([each.feat for each in alone]))
    torch.testing.assert_close(
        adjacency_of(pooled.graph, pooled.edge_weight),
        torch.block_diag(*(adjacency_of(each.graph, each.edge_weight) for each in alone)),
    )
    total = pooled.feat.sum() + pooled.edge_weight.sum() + pooled.loss
    assert total.isfinite()
    assert all(grad.isfinite().all() for grad in torch.autograd.grad(total, [feat, weights, *pool.parameters()]))


@every_pooler
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
@pytest.mark.parametrize("power", [0.45, 0.6, 0.99, 1.04])
def test_vanishing_edge_weights_give_finite_gradients(kind, dtype, power, device):
    batch, pool = paths(5, 8), POOLERS[kind](4).to(device, dtype)
    weight = torch.finfo(dtype).tiny ** power
    weights = torch.full((batch.num_edges(),), weight, dtype=dtype, device=device, requires_grad=True)
    pooled = pool(batch, torch.randn(13, 4, dtype=dtype, device=device), weights)
    total = pooled.feat.sum() + pooled.edge_weight.sum() + pooled.loss
    assert total.isfinite()
    assert all(grad.isfinite().all() for grad in torch.autograd.grad(total, [weights, *pool.parameters()]))


@every_pooler
def test_a_pooled_graph_works_with_dgls_own_layers(kind):
    pooled = POOLERS[kind](4)(paths(4, 6), torch.randn(10, 4))
    assert pooled.graph.batch_num_nodes().tolist() == ([2, 3] if kind in SELECTING else [3, 3])
    conv = dgl.nn.GraphConv(4, 4, norm="none", weight=False, bias=False, allow_zero_in_degree=True)
    hidden = conv(pooled.graph, pooled.feat, edge_weight=pooled.edge_weight)
    torch.testing.assert_close(hidden, adjacency_of(pooled.graph, pooled.edge_weight) @ pooled.feat)
    torch.testing.assert_close(dgl.nn.SumPooling()(pooled.graph, hidden).sum(0), hidden.sum(0))


@every_pooler
def test_gradcheck_on_a_weighted_triangle(kind, device):
    triangle, pool = undirected(3, (0, 1), (1, 2), (2, 0)), make(kind, device)

    def run(feat, weights):
        pooled = pool(triangle, feat, weights)
        return torch.cat(
            [pooled.feat.flatten(), pooled.edge_weight, pooled.loss[None], pooled.unpool(pooled.feat).flatten()]
        )

    assert torch.autograd.gradcheck(
        run, [features(triangle, 4, device), (torch.rand(6, dtype=torch.float64, device=device) + 0.5).requires_grad_()]
    )


@every_pooler
def test_an_int32_graph_gives_the_same_and_stays_int32(kind, device):
    batch, pool = random_batch(6, 5), make(kind, device)
    feat = features(batch, 4, device)
    narrow, wide = pool(batch.int(), feat), pool(batch, feat)
    assert narrow.graph.idtype == torch.int32
    assert [part.num_edges() for part in dgl.unbatch(narrow.graph)] == wide.graph.batch_num_edges().tolist()
    torch.testing.assert_close((narrow.feat, narrow.edge_weight), (wide.feat, wide.edge_weight), rtol=0, atol=0)


@every_pooler
def test_shuffled_edges_change_nothing(kind, device):
    clean, pool = dgl.graph(random_batch(9).edges()), make(kind, device)
    order, feat = torch.randperm(clean.num_edges()), features(clean, 4, device)
    first, second = pool(clean, feat), pool(dgl.graph(tuple(ends[order] for ends in clean.edges())), feat)
    torch.testing.assert_close(
        *((each.feat, each.loss, adjacency_of(each.graph, each.edge_weight)) for each in (first, second))
    )


@every_pooler
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_results_keep_the_features_type(kind, dtype, device):
    pool, feat = make(kind, device).to(dtype), torch.randn(9, 4, device=device).to(dtype).requires_grad_()
    pooled = pool(random_batch(4, 5), feat)
    assert pooled.feat.dtype == pooled.edge_weight.dtype == pooled.unpool(pooled.feat).dtype == dtype
    assert torch.autograd.grad(pooled.feat.sum() + pooled.loss, feat)[0].isfinite().all()


@every_pooler
def test_unpool_is_the_transposed_assignment(kind, device):
    batch = random_batch(7)
    feat = features(batch, 4, device)
    pooled = make(kind, device)(batch, feat)
    spread = pooled.unpool(torch.eye(len(pooled.feat), dtype=torch.float64, device=device))
    if kind in SOFT:
        torch.testing.assert_close(spread, pooled.assignment)
        assert pooled.node_ids is pooled.score is pooled.edge_ids is None
    else:
        gated = (
            pooled.score[pooled.node_ids, None] * (spread.T @ feat)
            if kind == "asap"
            else spread.T @ (pooled.score[:, None] * feat)
        )
        torch.testing.assert_close(gated, pooled.feat)
        assert pooled.assignment is None
        assert pooled.loss == 0


@every_pooler
def test_the_callers_graph_is_left_alone_and_every_parameter_is_used(kind):
    batch, pool = random_batch(6, 5), make(kind)
    batch.ndata["id"] = torch.arange(11)
    before = copy.deepcopy(batch)
    pooled = pool(batch, features(batch, 4))
    pooled.feat.square().sum().backward()
    assert all(parameter.grad is not None for parameter in pool.parameters())
    assert kind in SOFT or torch.equal(pooled.graph.ndata["id"], pooled.node_ids)
    assert repr(batch) == repr(before)
    torch.testing.assert_close(batch.edges(), before.edges())


@every_selector
@pytest.mark.parametrize(
    ("ratio", "size", "expected"), [(0.3, 50, 15), (0.07, 100, 7), (0.29, 100, 29), (1.0, 9, 9), (0.01, 5, 1)]
)
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64])
def test_a_ratio_is_exact(kind, ratio, size, expected, dtype):
    for options in [{}, {"rounding": "floor"}] if kind in ("local", "global") else [{}]:
        assert (
            len(make(kind, ratio=ratio, **options).to(dtype)(paths(size), torch.randn(size, 4).to(dtype)).feat)
            == expected
        )


@every_selector
@pytest.mark.parametrize("ratio", [0, -0.5, 1.5, 3, float("nan"), "half"])
def test_a_ratio_out_of_range_is_refused(kind, ratio):
    with pytest.raises(ValueError, match="ratio must be above 0 and at most 1"):
        make(kind, ratio=ratio)


@every_selector
def test_equal_scores_keep_the_first_nodes_in_any_batch(kind, device):
    pool, feat = make(kind, device, 37, k=3).float(), torch.randn(37, device=device).expand(11, 37)
    assert pool(graph(6), feat[:6]).node_ids.tolist() == [0, 1, 2]
    assert pool(dgl.batch([graph(5), graph(6)]), feat).node_ids.tolist() == [0, 1, 2, 5, 6, 7]


@pytest.mark.parametrize("kind", ["global", "topk", "sag", "asap"])
@pytest.mark.parametrize(
    ("scores", "sizes", "k", "expected"),
    [([-9, -8, 1, 2, 3], [2, 3], 1, [1, 4]), ([10, 20, 30, 40], [4], 2, [3, 2]), ([1, 2, 3, 4], [4], 2, [3, 2])],
)
def test_the_highest_raw_scores_are_kept(kind, scores, sizes, k, expected, device):
    batch = dgl.batch([graph(size) for size in sizes])
    assert by_first_feature(kind, device, k=k)(batch, column(scores, device)).node_ids.tolist() == expected


def test_scores_of_minus_infinity_keep_their_own_graphs_nodes(device):
    pooled = by_first_feature("topk", device, k=1)(
        dgl.batch([graph(2), graph(2)]), column([1, 2, -torch.inf, -torch.inf], device)
    )
    assert pooled.node_ids.tolist() == [1, 2]


def test_a_pooled_edge_joins_the_right_rows_and_keeps_its_data(device):
    pair = graph(4, (3, 2), (0, 1))
    pair.edata["bond"] = torch.tensor([7, 8])
    pooled = by_first_feature("topk", device, ratio=0.75)(pair, column([2, 4, 3, 1], device))
    assert [ends.tolist() for ends in pooled.graph.edges()] == [[2], [0]]
    assert pooled.node_ids.tolist() == [1, 2, 0]
    assert (pooled.edge_ids.tolist(), pooled.graph.edata["bond"].tolist()) == ([1], [8])


@pytest.mark.parametrize("layer", [*POOLERS.values(), partial(nn.SubGattConv, out_feats=2), nn.IntraLevelAttention])
def test_what_a_layer_cannot_take_gets_a_clear_error(layer):
    miscounted, cut = paths(2, 2), paths(4)
    miscounted.set_batch_num_nodes(torch.tensor([9999, -3]))
    cut.set_batch_num_nodes(torch.tensor([2, 2]))
    for bad, feat, message in [
        (dgl.to_block(paths(4)), torch.ones(4, 4), "is a block"),
        (dgl.heterograph({("a", "to", "b"): ([0, 1], [1, 0])}), torch.ones(4, 4), "dgl.to_homogeneous"),
        (paths(4), torch.ones(3, 4), r"feat must have shape \(4, 4\)"),
        (paths(4), torch.ones(4, 4).long(), "feat must hold floats"),
        (miscounted, torch.ones(4, 4), "does not divide"),
        (cut, torch.ones(4, 4), "comes from another graph"),
    ]:
        with pytest.raises(ValueError, match=message):
            getattr(layer(4)(bad, feat), "graph", None)


@pytest.mark.parametrize("kind", SOFT)
def test_soft_poolers_have_second_derivatives(kind):
    batch, pool = random_batch(4, 5), make(kind)
    assert torch.autograd.gradgradcheck(
        lambda feat: (pool(batch, feat).feat, pool(batch, feat).loss), [features(batch, 4)], fast_mode=True
    )


def test_users_own_dgl_layers_can_score_and_assign():
    batch, feat = random_batch(6), torch.randn(6, 4)
    scorer, assigner = dgl.nn.GraphConv(4, 1), dgl.nn.GraphConv(4, 3)
    assert torch.equal(nn.SAGPool(4, scorer=scorer)(batch, feat).node_ids, scorer(batch, feat)[:, 0].topk(3).indices)
    torch.testing.assert_close(
        nn.DiffPool(4, 3, assigner=assigner)(batch, feat).assignment, assigner(batch, feat).softmax(1)
    )
