"""With equal weights we give PyTorch Geometric's values and gradients, except as docs/poolers.md lists."""

import dgl
import pytest
import torch

import dglpool
from dglpool import nn
from tests.support.graphs import adjacency_of, features, paths
from tests.support.op_calls import assert_same, results_of

pyg = pytest.importorskip("torch_geometric")


@pytest.fixture(scope="module", params=["NCI1", "PROTEINS"])
def batch(request, shared):
    dataset = dglpool.load_dataset(shared / "data" / "tu" / f"{request.param}.zip")
    return dgl.batch([graph for graph, _ in dataset[:: len(dataset) // 12]])


def assert_agree(ours, theirs, inputs, shared_weights):
    """`shared_weights` has one of our parameters and the rows of theirs that make it up."""
    with torch.no_grad():
        for own, rows in shared_weights:
            own.copy_(torch.cat([row.flatten() for row in rows]).view_as(own))
    actual = results_of(lambda *_: ours(*inputs), [*inputs, *(own for own, _ in shared_weights)])
    expected = results_of(lambda *_: theirs(*inputs), [*inputs, *(row for _, rows in shared_weights for row in rows)])
    assert_same(*([torch.cat([value.flatten().double() for value in side])] for side in (actual, expected)), 1e-10)


def tied_weights(kind, ours, theirs):
    if kind == "topk":
        return [(ours.weight, [theirs.select.weight])]
    torch.nn.init.ones_(theirs.select.weight)  # Its sign would otherwise flip their ranking.
    if kind == "sag":
        return [
            (ours.weight, [theirs.gnn.lin_root.weight, theirs.gnn.lin_rel.weight]),
            (ours.bias, [theirs.gnn.lin_rel.bias]),
        ]
    score = theirs.gnn_score
    score.lin2.bias = torch.nn.Parameter(torch.zeros(1).double())
    layers = (
        (ours.query, [theirs.lin]),
        (ours.attention, [theirs.att]),
        (ours.fitness, [score.lin1, score.lin2, score.lin3]),
    )
    return [
        (getattr(own, name), [getattr(each, name) for each in others])
        for own, others in layers
        for name in ("weight", "bias")
    ]


def without_twins(graph):
    closed = adjacency_of(graph) + torch.eye(graph.num_nodes())
    distinct = {tuple(row): node for node, row in enumerate(closed.tolist())}
    return dgl.node_subgraph(graph, sorted(distinct.values()))


@pytest.mark.parametrize("kind", ["topk", "sag", "asap"])
def test_selecting_poolers(kind, batch):
    classes = {
        "topk": (nn.TopKPool, pyg.nn.TopKPooling),
        "sag": (nn.SAGPool, pyg.nn.SAGPooling),
        "asap": (nn.ASAPool, pyg.nn.ASAPooling),
    }
    ours, theirs = (layer(8).double() for layer in classes[kind])
    if kind == "asap":  # Nodes with one closed neighbourhood have one cluster, so only rounding would rank them.
        batch = dgl.batch([without_twins(graph) for graph in dgl.unbatch(batch)])
    graph_ids, edges = torch.repeat_interleave(batch.batch_num_nodes()), torch.stack(batch.edges())
    # Their SAG ignores weights when it scores, and their ASAP has no gradient through the pooled weights.
    weights = torch.ones(batch.num_edges()).double() if kind == "sag" else torch.rand(batch.num_edges()).double()

    def run_ours(feat):
        pooled = ours(batch, feat, weights)
        return pooled.feat, adjacency_of(pooled.graph, pooled.edge_weight).detach(), pooled.node_ids

    def run_theirs(feat):
        rows, kept_edges, kept_weights, _, kept, *_ = theirs(feat, edges, weights, graph_ids)
        return rows, adjacency_of(dgl.graph(tuple(kept_edges), num_nodes=len(rows)), kept_weights).detach(), kept

    assert_agree(run_ours, run_theirs, [features(batch, 8)], tied_weights(kind, ours, theirs))


def soft_pair(kind):
    """Our pooler, theirs as a function of a graph and features, and the weights to tie."""
    ours = {"diffpool": nn.DiffPool, "mincut": nn.MinCutPool, "dmon": nn.DMoNPool}[kind](8, 4).double()
    layer = {"diffpool": pyg.nn.GCNConv(8, 4), "mincut": torch.nn.Linear(8, 4), "dmon": pyg.nn.DMoNPooling(8, 4)}[
        kind
    ].double()
    linear = layer.mlp.lins[0] if kind == "dmon" else layer

    def theirs(graph, feat):
        graph_ids, edges = torch.repeat_interleave(graph.batch_num_nodes()), torch.stack(graph.edges())
        (padded, mask), matrix = (
            pyg.utils.to_dense_batch(feat, graph_ids),
            pyg.utils.to_dense_adj(edges, graph_ids).double(),
        )
        if kind == "dmon":
            return layer(padded, matrix, mask)[1:]
        logits = pyg.utils.to_dense_batch(layer(feat, edges) if kind == "diffpool" else layer(feat), graph_ids)[0]
        return (pyg.nn.dense_diff_pool if kind == "diffpool" else pyg.nn.dense_mincut_pool)(
            padded, matrix, logits, mask
        )

    return (
        ours,
        theirs,
        [(ours.linear.weight, [getattr(linear, "lin", linear).weight]), (ours.linear.bias, [linear.bias])],
    )


@pytest.mark.parametrize("kind", ["diffpool", "mincut", "dmon"])
@pytest.mark.parametrize("padded", [True, False])
def test_soft_poolers(kind, padded, batch):
    ours, theirs, weights = soft_pair(kind)
    graph, with_loss = batch if padded else dgl.unbatch(batch)[3], kind == "mincut" or not padded

    def run_ours(feat):
        pooled = ours(graph, feat)
        return pooled.feat, adjacency_of(pooled.graph, pooled.edge_weight), pooled.loss * with_loss

    def run_theirs(feat):
        rows, blocks, *losses = theirs(graph, feat)
        return rows, torch.block_diag(*blocks), sum(losses) * with_loss

    assert_agree(run_ours, run_theirs, [features(graph, 8)], weights)


def test_diffpools_loss_counts_real_nodes_only():
    pool = nn.DiffPool(1, 2).double()
    for parameter in pool.parameters():
        torch.nn.init.zeros_(parameter)
    # Every entry of A - P P.T is a half in size, and there are 2 * 2 + 6 * 6 of them.
    expected = (40 * 0.25) ** 0.5 / 40 + torch.tensor(2.0).log().item()
    assert pool(paths(2, 6), torch.ones(8, 1).double()).loss.item() == pytest.approx(expected)


def test_dmons_loss_is_the_mean_of_each_graphs_own():
    pool, feat = nn.DMoNPool(3, 2), torch.randn(22, 3) * 5
    torch.testing.assert_close(
        pool(paths(2, 20), feat).loss, (pool(paths(2), feat[:2]).loss + pool(paths(20), feat[2:]).loss) / 2
    )


def test_sag_scores_with_the_edge_weights():
    pool = nn.SAGPool(1)
    pool.load_state_dict({"weight": torch.tensor([[0.0], [1.0]]), "bias": torch.tensor(0.0)})
    torch.testing.assert_close(
        pool(paths(2), torch.ones(2, 1), torch.tensor([0.25, 0.5])).score, torch.tensor([0.5, 0.25]).tanh()
    )
