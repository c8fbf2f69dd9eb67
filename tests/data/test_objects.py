import dgl
import networkx as nx
import pytest
import torch

import dglpool
from tests.support.files import contents
from tests.support.graphs import path


def with_data(key, *values):
    graphs = [path(len(rows)) for rows in values]
    for graph, rows in zip(graphs, values, strict=True):
        graph.ndata[key] = torch.tensor(rows)
    return graphs


@pytest.mark.parametrize("key", ["feat", "attr"])
def test_integers_are_categories_and_floats_are_numbers(key):
    assert contents(dglpool.load_dataset(with_data(key, [6, 8], [6]), labels=[0, 1]))[0][0] == [[1, 0], [0, 1]]
    assert contents(dglpool.load_dataset(with_data(key, [6.0, 8.0], [6.0]), labels=[0, 1]))[0][0] == [[6], [8]]


def test_pairs_networkx_and_dgls_own_file_give_the_same(tmp_path):
    graphs = with_data("label", [6, 8, 8], [6])
    expected = contents(dglpool.load_dataset(graphs, labels=[1, 0]))
    dgl.save_graphs(str(tmp_path / "graphs.bin"), graphs, {"glabel": torch.tensor([1, 0])})
    named = [nx.path_graph("abc"), nx.path_graph("a")]
    for graph in named:
        nx.set_node_attributes(graph, {"a": 6, "b": 8, "c": 8}, "label")
    for data in list(zip(graphs, [1, 0], strict=True)), list(zip(named, [1, 0], strict=True)), tmp_path / "graphs.bin":
        assert contents(dglpool.load_dataset(data)) == expected


def test_one_of_dgls_datasets():
    theirs = dgl.data.MiniGCDataset(16, 8, 12, save_graph=False)
    ours = dglpool.load_dataset(theirs)
    assert [(graph.num_edges(), int(label)) for graph, label in ours] == [
        (graph.num_edges(), int(label)) for graph, label in zip(theirs.graphs, theirs.labels, strict=True)
    ]


@pytest.mark.parametrize(
    ("data", "labels", "message"),
    [
        (lambda: with_data("feat", [1.0], [torch.nan]), [0, 1], "graph 1 must hold 1 finite"),
        (lambda: with_data("atoms", [1], [2]), [0, 1], "Rename the one to use"),
        (lambda: [*with_data("feat", [1.0]), path(2)], [0, 1], "Graph 1 has no ndata"),
        (lambda: [path(2)], [0, 1], "for each of the 1 graphs"),
        (lambda: with_data("feat", list(range(10_001))), [0], "over the limit of 10000"),
        (lambda: [], None, "holds no graphs"),
    ],
)
def test_mistakes_get_a_clear_error(data, labels, message):
    with pytest.raises(ValueError, match=message):
        contents(dglpool.load_dataset(data(), labels=labels))


def test_a_truncated_dgl_file(tmp_path):
    file = tmp_path / "graphs.bin"
    dgl.save_graphs(str(file), with_data("label", [6, 8, 8], [6]))
    whole = file.read_bytes()
    for length in 8, *range(4000, len(whole)):
        file.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="damaged or cut short"):
            dglpool.load_dataset(file)


def test_cliques_differ_in_a_clique_and_not_in_edge_count():
    for graph, label in dglpool.load_dataset("cliques")[:50]:
        assert graph.num_edges() == 22
        assert (max(map(len, nx.find_cliques(nx.Graph(graph.to_networkx())))) == 4) == bool(label)
