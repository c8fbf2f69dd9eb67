import json

import pytest

from tests.support.graphs import graph, random_batch
from tests.support.runs import cliques, quick_fit


@pytest.mark.parametrize("name", ["attpool-local", "attpool-global", "topk", "sag", "asap"])
def test_kept_nodes_are_traced_back_to_the_input(name):
    explanation = quick_fit(model=name, levels=3).explain(random_batch(20))
    first, second = explanation.levels
    assert first["node"].tolist() == list(range(20))
    assert second["node"].tolist() == first["node"][first["kept"]].tolist()
    for level in first, second:
        assert level["kept"].sum() == len(level) // 2
        assert level["attention"][level["kept"]].min() >= level["attention"][~level["kept"]].max()
    assert sum(explanation.level_weights.values()) == pytest.approx(1)


def test_subtrees_are_paths_whose_attention_sums_to_one_for_each_root():
    model, (item, _) = quick_fit(model="subgattpool"), cliques()[3]
    explanation = model.explain(cliques(), 3)
    assert explanation.subtrees.groupby("root")["attention"].sum().tolist() == pytest.approx([1] * 8)
    assert all(
        item.has_edges_between(list(path[1:]), list(path[:-1])).all()
        for path in explanation.subtrees["subtree"]
        if path[1:]
    )
    assert [level["node"].tolist() for level in explanation.levels] == [list(range(8))] * 2
    assert list(explanation.level_weights) == [2, 3]
    assert explanation.prediction["probability_1"] == pytest.approx(
        model.predict(cliques())["probability_1"][3], abs=1e-5
    )


@pytest.mark.parametrize("name", ["attpool-local", "subgattpool", "mincut", "gin"])
@pytest.mark.parametrize("nodes", [0, 1])
def test_the_smallest_graphs_give_plain_data(name, nodes):
    data = json.loads(json.dumps(quick_fit(model=name).explain([graph(nodes)]).to_dict(), allow_nan=False))
    assert all(len(level["node"]) == nodes for level in data["levels"])
