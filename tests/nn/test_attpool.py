import dgl
import numpy as np
import pytest
import torch
from torch.nn import functional

from dglpool.nn import AttPool
from tests.support import layer_twins
from tests.support.graphs import adjacency_of, features, graph, paths, random_batch


@pytest.mark.parametrize("case", ["global", "local", "global_renorm", "local_renorm"])
def test_both_levels_match_the_authors_program(case, shared, device):
    golden = np.load(shared / "golden" / "attpool_released.npz")
    attention, renormalize = case.split("_")[0], case.endswith("renorm")

    def stored(key):
        return torch.from_numpy(golden[key])

    batch = dgl.batch(
        [dgl.graph(tuple(stored(f"graph{g}/edges").long()), num_nodes=len(golden[f"graph{g}/x"])) for g in range(4)]
    )
    feat, weights = torch.cat([stored(f"graph{g}/x") for g in range(4)]), None
    for level in range(2):
        prefix = f"{case}/level{level}"
        expected = {
            name: [stored(f"{prefix}/graph{g}/{name}") for g in range(4)]
            for name in ("attention", "kept", "pooled_x", "pooled_adj")
        }
        matrix = adjacency_of(batch, weights) if level else layer_twins.a_hat(adjacency_of(batch))
        for conv in (f"{prefix}/conv{i}" for i in range(1 if level else 3)):
            feat = functional.leaky_relu(
                matrix @ feat.cpu() @ stored(f"{conv}/weight") + stored(f"{conv}/bias"), 0.1 * (attention == "global")
            )
        pool = AttPool(
            64,
            attention=attention,
            normalize_input=not level,
            normalize_output=renormalize,
            local_scale="diagonal" if renormalize else "degree",
        ).double()
        pool.load_state_dict(
            {"weight": stored(f"{prefix}/w"), **({"tau": stored(f"{prefix}/tau")} if attention == "local" else {})}
        )
        pooled, sizes = pool.to(device)(batch, feat.to(device), weights), batch.batch_num_nodes()
        assert torch.equal(
            pooled.node_ids.cpu(),
            torch.cat([kept + start for kept, start in zip(expected["kept"], sizes.cumsum(0) - sizes, strict=True)]),
        )
        batch, feat, weights = pooled.graph, pooled.feat, pooled.edge_weight
        actual = pooled.score.cpu(), feat.cpu(), adjacency_of(batch, weights)
        wanted = (
            torch.cat(expected["attention"]),
            torch.cat(expected["pooled_x"]),
            torch.block_diag(*expected["pooled_adj"]),
        )
        torch.testing.assert_close(actual, wanted, rtol=0, atol=1e-7)


@pytest.mark.parametrize("attention", ["local", "global"])
@pytest.mark.parametrize(
    "options",
    [{}, {"assignment": "softmax", "rounding": "floor"}, {"local_scale": "diagonal", "normalize_output": True}],
    ids=str,
)
def test_every_option_matches_the_twin_on_weighted_directed_graphs(attention, options, device):
    batch = dgl.batch([random_batch(7, directed=True), graph(3, (0, 0), (0, 1), (0, 1), (1, 2), (2, 0)), graph(1)])
    pool, sizes = AttPool(5, attention=attention, **options).double(), batch.batch_num_nodes().tolist()

    def ours(feat, weights):
        pooled = pool(batch, feat, weights)
        return pooled.feat, adjacency_of(pooled.graph, pooled.edge_weight)

    def twin(feat, weights):
        matrix = layer_twins.a_hat(adjacency_of(batch, weights))
        results = [
            layer_twins.attpool(pool, matrix[ids][:, ids], feat[ids], **options)
            for ids in torch.arange(len(feat)).split(sizes)
        ]
        return torch.cat([each[0] for each in results]), torch.block_diag(*(each[1] for each in results))

    layer_twins.assert_matches(
        pool, ours, twin, [features(batch, 5), torch.rand(batch.num_edges()).double() + 0.1], device
    )


def test_attention_that_underflows_is_still_ranked(device):
    pool = AttPool(1, attention="global", k=3).to(device)
    torch.nn.init.ones_(pool.weight)
    assert pool(paths(4), torch.tensor([[-900.0], [-800], [-700], [0]], device=device)).node_ids.tolist() == [3, 2, 1]


def test_a_node_without_a_loop_gets_no_local_attention(device):
    chain = graph(3, (0, 1), (1, 1), (1, 2))
    feat, weights = features(chain, 4, device), torch.ones(3, dtype=torch.float64, device=device, requires_grad=True)
    pooled = AttPool(4, normalize_input=False).double().to(device)(chain, feat, weights)
    assert (pooled.score > 0).tolist() == [False, True, False]
    assert all(
        grad.isfinite().all()
        for grad in torch.autograd.grad(pooled.feat.sum() + pooled.edge_weight.sum(), [feat, weights])
    )


def test_negative_weights_are_refused():
    with pytest.raises(ValueError, match="edge_weight must not be negative"):
        AttPool(4)(paths(2), torch.ones(2, 4), torch.tensor([1.0, -1.0]))
