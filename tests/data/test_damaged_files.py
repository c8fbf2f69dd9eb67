"""A damaged file gives a result, or an error of our own that names the file, a column or a target."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dglpool
from dglpool.training._fold_files import read_folds
from tests.support.files import ADJACENCY_LIST, TU, contents, write_tu, write_tu_zip

pytestmark = pytest.mark.filterwarnings("ignore")
INSERTS = [
    b"",
    b"\n",
    b"\r",
    b",",
    b";",
    b" ",
    b'"',
    b"-",
    b".",
    b"0",
    b"9" * 9,
    b"9" * 30,
    b"1e99",
    b"nan",
    b"\0",
    b"\xff",
]
damage = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), st.sampled_from(INSERTS)), min_size=1, max_size=3)
thorough = settings(max_examples=200)


def damaged(content, edits):
    for share, removed, inserted in edits:
        at = int(share * len(content))
        content = content[:at] + inserted + content[at + removed :]
    return content


def check(read):
    try:
        read()
    except ValueError as error:
        outcome = type(error), any(word in str(error) for word in ("TOY", "Column", "Target"))
    else:
        return
    assert outcome == (ValueError, True)


def check_dataset(path):
    check(lambda: contents(dglpool.load_dataset(path)))


@thorough
@given(part=st.sampled_from(list(TU)), edits=damage)
def test_tu_folder(part, edits, tmp_path):
    check_dataset(write_tu(tmp_path / "TOY", **{part: damaged(TU[part].encode(), edits)}))


@thorough
@given(edits=damage)
def test_zip(edits, tmp_path):
    path = write_tu_zip(tmp_path / "TOY.zip")
    path.write_bytes(damaged(path.read_bytes(), edits))
    check_dataset(path)


@pytest.mark.parametrize(
    ("name", "text"), [("TOY.txt", ADJACENCY_LIST), ("TOY.csv", "id,smiles,y\na,CCO,1\nb,C=N,0\n")]
)
@thorough
@given(edits=damage)
def test_text_formats(name, text, edits, tmp_path):
    pytest.importorskip("rdkit")
    (tmp_path / name).write_bytes(damaged(text.encode(), edits))
    check_dataset(tmp_path / name)


@thorough
@given(edits=damage)
def test_folds(edits, tmp_path):
    folds = {"num_graphs": 4, "folds": [{"train": [0, 1], "valid": [2], "test": [3]}]}
    (tmp_path / "TOY.json").write_bytes(damaged(json.dumps(folds).encode(), edits))
    check(lambda: read_folds(tmp_path / "TOY.json", 4))
