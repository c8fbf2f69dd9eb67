import json

import dgl
import numpy as np
import pytest
import torch

import dglpool
from dglpool.training import _cross_validate
from tests.support.runs import cliques


def quick_cv(data=None, model="attpool-local", **settings):
    options = {} if callable(model) else {"hidden": 8}
    return dglpool.cross_validate(
        data or cliques(), model, **{"folds": 3, "epochs": 3, "progress": False, **options, **settings}
    )


def folds_in(folder):
    return [json.loads(path.read_text()) for path in sorted(folder.glob("fold-*.json"))]


def test_fair_chooses_each_epoch_on_validation_alone(tmp_path):
    summary = quick_cv(out=tmp_path, metric="loss")
    for fold, saved in zip(summary["folds"], folds_in(tmp_path), strict=True):
        assert fold["epoch"] == 1 + np.argmin([epoch["valid"]["loss"] for epoch in saved["history"]])
        assert not any("test" in epoch for epoch in saved["history"])
    assert sum(fold["test"]["num_graphs"] for fold in summary["folds"]) == 80
    assert summary["accuracy"] == pytest.approx(np.mean([fold["test"]["accuracy"] for fold in summary["folds"]]))


def test_best_epoch_is_the_peak_of_the_mean_test_curve_and_says_that_it_flatters(tmp_path):
    with pytest.warns(UserWarning, match="flatters"):
        summary = quick_cv(out=tmp_path, protocol="best-epoch")
    curves = [[epoch["test"]["accuracy"] for epoch in fold["history"]] for fold in folds_in(tmp_path)]
    assert summary["accuracy"] == pytest.approx(np.mean(curves, axis=0).max())


def test_finished_folds_are_reused_only_under_the_same_settings(tmp_path, monkeypatch):
    whole, trained, train_fold = quick_cv(out=tmp_path), [], _cross_validate._train_fold
    (tmp_path / "fold-1.json").unlink()
    monkeypatch.setattr(
        _cross_validate, "_train_fold", lambda number, *rest: trained.append(number) or train_fold(number, *rest)
    )
    assert quick_cv(out=tmp_path)["folds"] == whole["folds"]
    assert trained == [1]
    for change in {"lr": 0.01}, {"hidden": 4}, {"data": cliques(82)}, {"folds": 4}:
        with pytest.raises(ValueError, match="holds a run with"):
            quick_cv(out=tmp_path, **change)


def test_folds_move_with_the_split_seed_and_not_with_the_seed(tmp_path):
    for name, settings in {"a": {}, "b": {"seed": 5}, "c": {"split_seed": 5}}.items():
        quick_cv(out=tmp_path / name, epochs=1, **settings)
    a, b, c = ([fold["identity"]["data"] for fold in folds_in(tmp_path / name)] for name in "abc")
    assert a == b != c


def test_parallel_folds_give_the_same():
    assert quick_cv(jobs=2)["test"]["loss"] == pytest.approx(quick_cv()["test"]["loss"], rel=1e-3)


class OwnModel(torch.nn.Linear):
    def forward(self, graph, feat):
        graph.ndata["h"] = super().forward(feat)
        return dgl.sum_nodes(graph, "h")


def test_a_users_own_model():
    assert quick_cv(cliques(300), OwnModel, epochs=20, lr=0.05)["accuracy"] > 0.8


@pytest.mark.parametrize(
    ("data", "splits", "tested"),
    [
        ("tu/IMDB-BINARY.zip", "splits/IMDB-BINARY_splits.json", 100),
        ("tu/IMDB-BINARY.zip", "folds/IMDB-BINARY.json", 100),
        ("adjlist/MUTAG", "adjlist/MUTAG/10fold_idx", 18),
    ],
)
def test_published_folds(data, splits, tested, shared):
    summary = quick_cv(shared / "data" / data, "gcn", splits=shared / "data" / splits, epochs=1, batch_size=500)
    assert [fold["test"]["num_graphs"] for fold in summary["folds"]] == [tested] * 10


def test_overlapping_parts_are_refused(tmp_path):
    (tmp_path / "folds.json").write_text('[{"train": [0, 1, 2], "test": [2]}]')
    with pytest.raises(ValueError, match="row 2 is listed twice"):
        quick_cv(splits=tmp_path / "folds.json")
