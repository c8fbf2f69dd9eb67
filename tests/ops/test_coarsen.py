import pytest
import torch

import dglpool.ops  # noqa: F401
from tests.support import op_twins
from tests.support.op_calls import Scene, arguments_of, assert_same, results_of


@pytest.mark.parametrize("call", ["coarsen", "coarsen symmetric"])
def test_dense_graphs_match_the_twin(call, device):
    actual, expected = (
        results_of(function, arguments_of(call, Scene([210, 5, 17], degree=100), device=place))
        for function, place in ((torch.ops.dglpool.coarsen, device), (op_twins.coarsen, "cpu"))
    )
    assert_same(actual, expected, 1e-11)


def test_a_graph_too_large_for_bit_sets(device):
    nodes = torch.arange(40_000, device=device)
    ring = torch.stack([nodes.roll(1), nodes, nodes.roll(-1)], 1).sort().values
    adjacency = torch.ones(120_000, device=device), torch.arange(0, 120_001, 3, device=device), ring.flatten()
    assignment = adjacency[0][:60_000], adjacency[1][:20_001], ring[::2].flatten()
    offsets = torch.tensor([0, 40_000], device=device)
    weights, indptr, indices = torch.ops.dglpool.coarsen(*assignment, *adjacency, offsets, offsets // 2, True)
    assert (indptr.diff() == 3).all()
    assert indices.view(-1, 3)[7].tolist() == [6, 7, 8]
    assert weights.view(-1, 3)[1:-1].unique(dim=0).tolist() == [[3, 7, 3]]
