"""The docs' examples run, their links lead somewhere, and their tables are those of the result files."""

import doctest
import re
import shlex
import shutil
import sys

import pytest

import dglpool
from dglpool.cli import main
from tests.support.files import molecule_rows, write_table, write_tu
from tests.support.processes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def _small_stand_ins(tmp_path, monkeypatch):
    """For the two public datasets that the examples name."""
    monkeypatch.chdir(tmp_path)
    rows = [[str(i), row[0], str(i % 2), row[1]] for i, row in enumerate(molecule_rows())]
    write_table(tmp_path / "BBBP.csv", rows, ["num", "name", "p_np", "smiles"])
    edges = "".join(f"{node}, {node + 1}\n{node + 1}, {node}\n" for node in range(1, 60, 2))
    graphs = "".join(f"{node // 2 + 1}\n" for node in range(60))
    write_tu(tmp_path / "tu", A=edges, graph_indicator=graphs, graph_labels="1\n2\n" * 15, node_labels="0\n1\n2\n" * 20)
    shutil.make_archive(tmp_path / "cache" / "PROTEINS", "zip", tmp_path / "tu")


@pytest.mark.usefixtures("_small_stand_ins")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```python|\ndglpool ", page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_examples(page):
    pytest.importorskip("rdkit")
    names = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        for line in re.findall(r"^dglpool (.*)", code, re.MULTILINE) if language == "bash" else ():
            assert main(shlex.split(line)) == 0, line


def test_docstring_examples():
    public = [
        getattr(home, name) for home in (dglpool, dglpool.ops, dglpool.nn, dglpool.models) for name in home.__all__
    ]
    modules = {sys.modules[each.__module__] for each in public if callable(each)}
    failed, attempted = map(sum, zip(*map(doctest.testmod, modules), strict=True))
    assert (failed, attempted > 20) == (0, True)


@every_page
def test_links(page):
    for target in re.findall(r"\]\((?!https)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


@every_page
def test_tables_are_current(page):
    pytest.importorskip("matplotlib")
    from benchmarks.report import refreshed

    assert page.read_text("utf-8") == refreshed(page), "Run python -m benchmarks.report."
