from xml.etree import ElementTree

import numpy as np
import pytest

import dglpool
from dglpool import viz
from tests.support.files import write_table
from tests.support.graphs import AWKWARD, random_batch, star
from tests.support.runs import cliques, quick_fit

pytest.importorskip("matplotlib")


def titles(figure):
    return [axes.get_title() for axes in figure.axes if axes.get_title()]


def test_the_marked_nodes_are_the_kept_ones(tmp_path):
    explanation = quick_fit(levels=3).explain(random_batch(20))
    figure = viz.draw_explanation(explanation, tmp_path / "why.png")
    assert titles(figure) == [
        "Level 1: attention",
        "Level 2: 10 of 20 kept",
        "Level 3: 5 of 10 kept",
        "Weight of each level",
    ]
    _, everyone, marked = figure.axes[1].collections
    assert np.array_equal(marked.get_offsets(), everyone.get_offsets()[explanation.levels[0]["kept"]])
    assert (tmp_path / "why.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["attpool-global", "subgattpool", "gin"])
def test_awkward_and_large_graphs(name, tmp_path):
    model = quick_fit(model=name)
    for graph in *(AWKWARD[key]() for key in ("only empty", "one node", "no edges", "loops and repeats")), star(400):
        explanation = model.explain(graph)
        nodes = viz.draw_explanation(explanation, tmp_path / "why.png").axes[0].collections[1].get_offsets()
        assert len(np.unique(nodes, axis=0)) == explanation.num_nodes


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("smiles", ["NCCc1ccccc1", "C", "[Na+].[Cl-]"])
@pytest.mark.parametrize("name", ["attpool-local", "subgattpool"])
def test_molecules_are_drawn_as_molecules_and_ids_stay_text(name, smiles, tmp_path):
    pytest.importorskip("rdkit")
    model = quick_fit(write_table(tmp_path / "table.csv"), name)
    new = write_table(tmp_path / "new.csv", [[r"$\bad{$ <b>--", smiles]], ["id", "smiles"])
    assert viz.draw_explanation(model.explain(new), tmp_path / "why.svg").axes[0].images
    assert ElementTree.parse(tmp_path / "why.svg").getroot().tag.endswith("svg")


def test_the_papers_figures():
    subgattpool, data = quick_fit(model="subgattpool").explain(cliques()), cliques(20)
    bars = viz.draw_subtrees(subgattpool, 2).axes[1].patches
    assert sum(bar.get_width() for bar in bars) == pytest.approx(1)
    assert titles(viz.draw_kept_nodes({"local": quick_fit().explain(data)})) == ["local: 4 of 8 kept"]
    maps = viz.draw_embeddings({"a": np.random.default_rng(0).random((20, 3))}, ["x"] * 15 + ["y"] * 5)
    assert [len(points.get_offsets()) for points in maps.axes[0].collections] == [15, 5]
    assert list(viz.draw_sensitivity({"T": {2: (0.8, 0.1), 3: (0.9, 0.1)}}).axes[0].lines[0].get_ydata()) == [0.8, 0.9]
    with pytest.raises(ValueError, match="no subtrees of node 8"):
        dglpool.viz.draw_subtrees(subgattpool, 8)
