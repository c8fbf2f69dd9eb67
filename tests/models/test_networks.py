from functools import partial

import dgl
import pytest
import torch
from torch.nn import functional

import dglpool
from dglpool.models import GCN, GIN, AttPoolNet, SubGattPoolNet
from tests.support import layer_twins
from tests.support.graphs import AWKWARD, adjacency_of, features, random_batch
from tests.support.networks import NETWORKS


def graph_by_graph(twin, batch):
    sizes = batch.batch_num_nodes().tolist()
    return lambda feat: torch.stack([twin(*each) for each in zip(dgl.unbatch(batch), feat.split(sizes), strict=True)])


@pytest.mark.parametrize("attention", ["local", "global"])
@pytest.mark.parametrize(
    "options", [{}, {"assignment": "softmax", "rounding": "floor"}, {"normalize_output": True}], ids=str
)
def test_attpoolnet_matches_its_dense_twin(attention, options, device):
    batch, net = random_batch(40, 33), AttPoolNet(5, 3, hidden=16, attention=attention, **options).double()
    heads, activate = net.classifiers, partial(functional.leaky_relu, negative_slope=0.1 * (attention == "global"))

    def twin(graph, feat):
        matrix, probabilities = layer_twins.a_hat(adjacency_of(graph)), []
        for level, convs in enumerate([net.first, *([conv] for conv in net.convs)]):
            if level:
                feat, matrix, _ = layer_twins.attpool(net.pools[level - 1], matrix, feat, **options)
            for conv in convs:
                feat = activate(conv(matrix @ feat))
            hidden = (feat.mean(0) @ heads.hidden_weight[level] + heads.hidden_bias[level, 0]).relu()
            probabilities.append((hidden @ heads.out_weight[level] + heads.out_bias[level, 0]).softmax(0))
        return torch.stack(probabilities).mean(0).log()

    layer_twins.assert_matches(net, partial(net, batch), graph_by_graph(twin, batch), [features(batch, 5)], device)


@pytest.mark.parametrize("as_authors", [False, True])
def test_subgattpoolnet_matches_its_dense_twin(as_authors, device):
    options = {
        "input_layers": 1,
        "subgatt_layers": 2,
        "outer_activation": False,
        "embed_layers": 2,
        "assign_layers": 3,
        "normalize_adjacency": True,
        "scale_shift": True,
    }
    batch, net = (
        random_batch(9, 14),
        SubGattPoolNet(5, 3, [6, 2], hidden=8, **(options if as_authors else {})).double().eval(),
    )

    def twin(graph, feat):
        matrix, samples, readouts = adjacency_of(graph), dglpool.sample_subtrees(graph, seed=0), []
        for layer in net.inputs:
            feat = layer_twins.gin(layer, matrix, feat)

        def through(stack, rows, level):
            for layer in stack:
                if level:
                    rows = layer_twins.gin(layer, layer_twins.scale_both_sides(matrix) if as_authors else matrix, rows)
                else:
                    rows = layer_twins.subgatt(layer, matrix, rows, samples)[:, 0]
                    rows = functional.normalize(rows if as_authors else functional.leaky_relu(rows, 0.2))
            return rows

        for level in range(2):
            assignment = through(net.assign[level], feat, level).softmax(1)
            feat = functional.normalize(assignment.T @ through(net.embed[level], feat, level))
            matrix = assignment.T @ matrix @ assignment
            readouts.append(layer_twins.intra_level(net.intra, matrix, feat))
        readouts = torch.stack(readouts)
        return net.classifier((readouts @ net.inter.weight).softmax(0) @ readouts)

    layer_twins.assert_matches(net, partial(net, batch), graph_by_graph(twin, batch), [features(batch, 5)], device)


def test_gin_and_gcn_match_dgls_layers():
    batch, gin, gcn = random_batch(6, 9), GIN(4, 2, layers=2).eval(), GCN(4, 2, layers=2)
    feat = hidden = smoothed = torch.randn(15, 4)
    readouts, looped = [feat], dgl.add_self_loop(batch)
    for layer, conv in zip(gin.layers, gcn.first, strict=True):
        readouts.append(hidden := dgl.nn.GINConv(layer.mlp)(batch, hidden))
        smoothed = conv(dgl.nn.GraphConv(4, 4, weight=False, bias=False)(looped, smoothed)).relu()
    torch.testing.assert_close(gin(batch, feat), gin.classifier(dgl.nn.SumPooling()(batch, torch.cat(readouts, 1))))
    torch.testing.assert_close(gcn(batch, feat, get_details=True).embedding, dgl.nn.AvgPooling()(batch, smoothed))


@pytest.mark.parametrize("kind", NETWORKS)
@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("training", [True, False])
def test_awkward_graphs_give_finite_logits_and_a_gradient_for_every_parameter(kind, name, training, device):
    batch, net = AWKWARD[name](), NETWORKS[kind](3, 2).double().to(device).train(training)
    details = net(batch, features(batch, 3, device), get_details=True)
    assert details.logits.shape == (batch.batch_size, 2)
    assert details.logits.isfinite().all()
    assert not details.embedding.cpu()[batch.batch_num_nodes() == 0].any()
    assert all(
        grad.isfinite().all()
        for grad in torch.autograd.grad(details.logits[:, 0].sum() + details.loss, list(net.parameters()))
    )


@pytest.mark.parametrize("kind", NETWORKS)
def test_in_eval_mode_batch_mates_do_not_matter(kind, device):
    batch, net = random_batch(30, 4, 22), NETWORKS[kind](3, 2).to(device).eval()
    feat = torch.randn(56, 3, device=device)
    torch.testing.assert_close(net(batch, feat), graph_by_graph(net, batch)(feat)[:, 0])


def test_the_auxiliary_loss_is_optional():
    batch, feat = random_batch(9, 7), torch.randn(16, 3)
    losses = [
        AttPoolNet(3, 2, pooler="diffpool", num_clusters=4, auxiliary_weight=weight)(batch, feat, True).loss
        for weight in (0, 1)
    ]
    assert losses[0] == 0 < losses[1]


@pytest.mark.parametrize("bias", [-40, -60, -92, -98])
def test_a_nearly_empty_diffpool_cluster_acts_like_an_empty_one(bias, device):
    batch, net = random_batch(12, 7), AttPoolNet(4, 2, pooler="diffpool", num_clusters=4).to(device)
    feat = torch.randn(batch.num_nodes(), 4, device=device)
    torch.nn.init.constant_(net.convs[0].bias, 0.1)  # At zero, an empty cluster would sit on ReLU's kink.

    def run(first_bias):
        net.pools[0].linear.bias.data[0] = first_bias
        logits = net(batch, feat)
        return logits, torch.autograd.grad(logits[:, 0].sum(), list(net.parameters()))

    torch.testing.assert_close(run(bias), run(-1000))
