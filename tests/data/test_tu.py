import zipfile

import dgl
import pytest
import torch

import dglpool
from tests.support.files import ADJACENCY_LIST, TU, contents, write_tu, write_tu_zip
from tests.support.processes import succeed

TRIANGLE = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)]
EXPECTED = [
    ([[1, 0, 0], [0, 1, 0], [1, 0, 0]], TRIANGLE, 1),
    ([[0, 0, 1], [0, 0, 1]], [(0, 1), (1, 0)], 0),
    ([[0, 1, 0], [1, 0, 0]], [], 1),
]
RESAVED = {
    "as it is": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "semicolons": lambda text: text.replace(", ", ";"),
    "tabs": lambda text: text.replace(", ", "\t"),
    "padded": lambda text: text.replace(", ", " ,  ").replace("\n", " \n"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n", 1) + "\n\n",
    "no last newline": str.rstrip,
}


@pytest.mark.parametrize("change", RESAVED)
def test_a_folder_as_people_save_it(change, tmp_path):
    folder = write_tu(tmp_path, **{part: RESAVED[change](text) for part, text in TU.items()})
    assert contents(dglpool.load_dataset(folder)) == EXPECTED


@pytest.mark.parametrize("prefix", ["", "TOY//", "extra/TOY/"])
def test_a_zip_is_read_in_place(prefix, tmp_path):
    path = write_tu_zip(tmp_path / "TOY.zip", prefix, {"__MACOSX/TOY/._TOY_A.txt": "\0", ".DS_Store": "\0"})
    assert contents(dglpool.load_dataset(path)) == EXPECTED
    assert list(tmp_path.iterdir()) == [path]


def test_repeated_and_shuffled_edge_lines_count_once(tmp_path):
    lines = TU["A"].splitlines(keepends=True)
    assert contents(dglpool.load_dataset(write_tu(tmp_path, A="".join(lines[::-1] + lines)))) == EXPECTED


def test_an_empty_edge_file_gets_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="TOY_A.txt is empty"):
        assert len(dglpool.load_dataset(write_tu(tmp_path, A=""))) == 3


def test_every_optional_file(tmp_path):
    optional = {
        "node_attributes": "".join(f" {i}.5, 1\n" for i in range(7)),
        "edge_labels": "".join(f"{i}\n" for i in range(8)),
        "edge_attributes": "0.25\n" * 8,
        "graph_labels": "1, a\n-1, b\n1, nan\n1, a\n",
        "graph_attributes": "0.5\n1.5\n2.5\n3.5\n",
    }
    dataset = dglpool.load_dataset(write_tu(tmp_path, **optional))
    assert [graph.num_nodes() for graph, _ in dataset] == [3, 2, 2, 0]
    assert [label.tolist() for _, label in dataset] == [[1, 0], [0, 1], [1, -1], [1, 0]]
    graph = dataset[0][0]
    assert graph.ndata["attr"][2].tolist() == [2.5, 1]
    assert graph.edata["label"][graph.edge_ids(0, 2)].item() == 4
    assert dglpool.load_dataset(tmp_path, target="attribute")[3][1].item() == 3.5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": "1, 2\n2, 1, 3\n"}, r"TOY_A.txt, line 2: expected 2 value\(s\), but found 3"),
        ({"A": "1, 2\n\n2, 8\n"}, "TOY_A.txt, line 3: id 8 is not from 1 to 7"),
        ({"A": "1, 4\n"}, "line 1: this edge joins two graphs"),
        ({"A": "from, to\n1, 2\n"}, "line 1: 'from' is not a whole number"),
        ({"A": TU["A"].encode("utf-16")}, "not UTF-8"),
        ({"node_labels": "1\n"}, "has 1 rows, but needs one for each of the 7"),
        ({"graph_labels": "class\n1\n-1\n1\n"}, "looks like a title or header"),
        ({"graph_indicator": None}, "has no TOY_graph_indicator.txt"),
        ({"graph_indicator": "2000000000\n"}, "the limit on graphs"),
    ],
)
def test_faults_are_named_with_their_file_and_line(changes, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        dglpool.load_dataset(write_tu(tmp_path, **changes))


def test_an_archive_that_would_unpack_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "TOY.zip", "w") as archive:
        archive.writestr("TOY_A.txt", "1, 2\n")
        archive.infolist()[0].file_size = 2**34
    with pytest.raises(ValueError, match="over the limit of 8 GiB"):
        dglpool.load_dataset(tmp_path / "TOY.zip")


def test_text_labels_are_encoded_alike_under_any_hash_seed(tmp_path):
    folder = write_tu(tmp_path, graph_labels="pear\napple\nfig\n")
    code = "import sys, dglpool; print([int(label) for _, label in dglpool.load_dataset(sys.argv[1])])"
    assert {succeed("-c", code, folder, PYTHONHASHSEED=seed).strip() for seed in "12"} == {"[2, 0, 1]"}


def test_subsets_and_dgls_data_loader(tmp_path):
    dataset = dglpool.load_dataset(write_tu(tmp_path))
    for index in [0, 2], slice(None, None, 2), torch.tensor([True, False, True]):
        assert contents(dataset[index]) == EXPECTED[::2]
    ((batch, labels),) = dgl.dataloading.GraphDataLoader(dataset, batch_size=3)
    assert (batch.batch_num_nodes().tolist(), labels.tolist()) == ([3, 2, 2], [1, 0, 1])


@pytest.mark.parametrize("change", RESAVED)
def test_an_adjacency_list(change, tmp_path):
    (tmp_path / "TOY.txt").write_bytes(RESAVED[change](ADJACENCY_LIST).encode())
    assert contents(dglpool.load_dataset(tmp_path / "TOY.txt")) == EXPECTED[:2]


def test_an_adjacency_list_that_claims_too_much_allocates_nothing(tmp_path):
    (tmp_path / "TOY.txt").write_text("2000000000\n2000000000 1\n0 0\n")
    with pytest.raises(ValueError, match="line 4: the file ends before"):
        dglpool.load_dataset(tmp_path / "TOY.txt")


def test_both_formats_of_proteins_hold_the_same_graphs(shared):
    archive, listed = (dglpool.load_dataset(shared / "data" / path) for path in ("tu/PROTEINS.zip", "adjlist/PROTEINS"))
    assert len(archive) == len(listed) == 1113
    assert [each[1:] for each in contents(archive[::20])] == [each[1:] for each in contents(listed[::20])]
