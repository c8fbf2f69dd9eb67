from collections import Counter

import dgl
import networkx as nx
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import dglpool
from tests.support.op_calls import Scene
from tests.support.op_twins import parts, paths_from

FIGURE_1 = nx.Graph(["ab", "ad", "af", "bc", "bf", "bg", "de", "fe"])


def sample(graph, max_size, num_samples, device, seed=0, copies=1):
    """Samples for copies of a graph, with ids counted within each copy."""
    n, matrix = len(graph), nx.to_scipy_sparse_array(graph, sorted(graph))
    indptr = torch.cat([torch.zeros(1), torch.from_numpy(matrix.indptr).diff().repeat(copies)]).long().cumsum(0)
    shifts = n * torch.arange(copies)
    indices = (torch.from_numpy(matrix.sorted_indices().indices) + shifts[:, None]).flatten()
    samples = dglpool.ops.sample_subtrees(indptr.to(device), indices.to(device), max_size, num_samples, seed=seed)
    return (samples.cpu().view(copies, n, num_samples, max_size) - shifts[:, None, None, None]).clamp(min=-1)


def test_figure_1_has_ten_candidates(device):
    found = {
        "".join("abcdefg"[node] for node in path if node >= 0)
        for path in sample(FIGURE_1, 3, 12, device)[0, 0].tolist()
    }
    assert found == {"a", "ab", "ad", "af", "abc", "abf", "abg", "ade", "afb", "afe"}


@given(
    nodes=st.integers(1, 9),
    degree=st.integers(0, 6),
    max_size=st.integers(1, 8),
    count=st.integers(1, 40),
    seed=st.integers(0, 999),
)
def test_samples_agree_with_brute_force(nodes, degree, max_size, count, seed, device):
    indptr, indices = Scene([nodes], seed, degree).simple_graph()
    neighbors = [row.tolist() for row in parts(indices, indptr)]
    samples = dglpool.ops.sample_subtrees(indptr.to(device), indices.to(device), max_size, count, seed=seed).tolist()
    for root, paths in enumerate(samples):
        candidates, paths = paths_from(neighbors, root, max_size), list(map(tuple, paths))
        distinct = min(count, len(candidates))
        assert len(set(paths[:distinct]) & set(candidates)) == distinct
        assert paths[distinct:] == paths[:-distinct]


@pytest.mark.parametrize("max_size", [2, 3, 4, 5])
@pytest.mark.parametrize("count", [2, 6])
@pytest.mark.parametrize(
    "graph",
    [FIGURE_1, nx.windmill_graph(4, 3), nx.complete_bipartite_graph(2, 7), nx.star_graph(30)],
    ids=["figure 1", "windmill", "K(2, 7)", "star"],
)
def test_samples_are_uniform_in_every_position(graph, count, max_size, device):
    graph = nx.convert_node_labels_to_integers(graph, ordering="sorted")
    samples = sample(graph, max_size, count, device, copies=3000)
    for root in 0, len(graph) - 1:
        candidates = paths_from(graph.adj, root, max_size)
        for chosen in samples[:, root, 0], samples[:, root, -1], samples[:, root].flatten(0, 1):
            counts = Counter(map(tuple, chosen.tolist()))
            assert set(counts) <= set(candidates)
            assert chisquare([counts[path] for path in candidates]).pvalue > 1e-4


@pytest.mark.parametrize("max_size", [3, 4, 6])
@pytest.mark.parametrize(
    "graph",
    [nx.star_graph(5000), nx.windmill_graph(500, 3), nx.complete_bipartite_graph(2, 2000)],
    ids=["star", "windmill", "K(2, n)"],
)
def test_hubs_get_distinct_simple_paths(graph, max_size, device):
    samples = sample(graph, max_size, 12, device)[0]
    for paths in samples[:: len(graph) // 20].tolist():
        assert len(set(map(tuple, paths))) == 12
        assert all(nx.is_simple_path(graph, [node for node in path if node >= 0]) for path in paths)


def test_walk_counts_beyond_64_bits(device):
    samples = sample(nx.complete_graph(700), 8, 4, device)[0].flatten(0, 1)
    assert all(len(set(path)) == 8 for path in samples.tolist())
    assert chisquare(torch.bincount(samples[:, 1] // 70)).pvalue > 1e-4


def test_no_seed_follows_torch_and_draws_afresh(device):
    def two_draws():
        torch.manual_seed(3)
        return [sample(FIGURE_1, 3, 4, device, seed=None) for _ in range(2)]

    first, second = two_draws()
    assert not torch.equal(first, second)
    assert torch.equal(two_draws()[1], second)


def test_shuffled_repeated_and_looped_edges_change_nothing():
    clean = dgl.from_networkx(FIGURE_1)
    sources, targets = (torch.cat([ends, ends[:3], torch.arange(4)]) for ends in clean.edges())
    order = torch.randperm(len(sources))
    messy = dgl.graph((sources[order], targets[order])).int()
    assert torch.equal(dglpool.sample_subtrees(messy, seed=1), dglpool.sample_subtrees(clean, seed=1))


def test_a_path_steps_to_the_nodes_that_send_messages():
    samples = dglpool.sample_subtrees(dgl.graph(([0, 1], [1, 2])), 3, 3)
    assert samples[0].unique(dim=0).tolist() == [[0, -1, -1]]
    assert samples[2].unique(dim=0).tolist() == [[2, -1, -1], [2, 1, -1], [2, 1, 0]]
