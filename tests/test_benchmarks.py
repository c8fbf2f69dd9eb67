"""Each benchmark once, at a tiny size. They check their own contenders' agreement, and nothing here judges a time."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from dglpool.cli import main
from tests.support.processes import ROOT, succeed

pytestmark = pytest.mark.benchmark


def test_speed(tmp_path):
    pytest.importorskip("torch_geometric")
    from benchmarks.speed.__main__ import BENCHMARKS

    succeed("-m", "benchmarks.speed", "--tiny", "--threads=1", "--dtype=float32", f"--out={tmp_path}", timeout=1200)
    succeed(
        "-m", "benchmarks.speed", "softmax", "topk", "--tiny", "--threads=1", "--dtype=bfloat16", f"--out={tmp_path}"
    )
    for name in BENCHMARKS:
        table = pd.read_csv(tmp_path / f"{name}.csv")
        assert table["data"].str.endswith("look-alike").all()
        assert table["contender"].nunique() > 1


def test_scale(tmp_path):
    succeed("-m", "benchmarks.scale", "--tiny", f"--out={tmp_path / 'scale.csv'}")
    assert pd.read_csv(tmp_path / "scale.csv")["size"].tolist() == [200, 500]


def test_accuracy_runs_are_valid_commands_and_are_not_repeated(tmp_path, shared):
    from benchmarks.accuracy import cross_validation, experiments, ledger
    from dglpool.cli import _commands, build_parser

    runs = [run for table in experiments.TABLES.values() for run in table()]
    for run in runs:
        assert _commands._settings(build_parser().parse_args(run["command"].split()[1:]))["epochs"]
    short = {**runs[0], "command": f"{runs[0]['command']} --epochs 1 --hidden 4"}
    for measure in lambda run: cross_validation.cross_validate(run, shared / "data", 1, tmp_path / "unfinished"), None:
        ledger.complete(tmp_path / "runs.csv", [short], measure)
    assert [len(folds.split()) for folds in ledger.read(tmp_path / "runs.csv")["fold_accuracy"]] == [10]
    (row,) = ledger.read(tmp_path / "runs.csv").itertuples()
    assert row.accuracy == row.first_half == row.own_epochs  # With one epoch there is nothing to choose.
    assert not list((tmp_path / "unfinished").iterdir())


def test_other_readings_of_the_test_curves():
    from benchmarks.accuracy.cross_validation import other_readings

    curves = np.array([[0.5, 0.7, 0.9, 0.6], [0.8, 0.4, 0.7, 1.0]])
    assert other_readings(curves) == {"first_half": "65.00", "own_epochs": "95.00"}


def test_the_documented_command_runs_on_a_subset_of_reddit_multi(tmp_path, shared):
    page = (ROOT / "docs" / "accuracy.md").read_text("utf-8")
    (flags,) = re.findall(r"^dglpool cv REDDIT-MULTI-12K (.*)", page, re.MULTILINE)
    subset = shared / "data" / "tu" / "REDDIT-MULTI-12K-1111.zip"
    short = ["--epochs=1", "--folds=2", "--levels=2", "--hidden=8", f"--out={tmp_path / 'cv'}"]
    assert main(["cv", str(subset), *flags.split(), *short]) == 0
    histories = [json.loads(fold.read_text())["history"] for fold in (tmp_path / "cv").glob("fold-*.json")]
    assert [np.isfinite(epoch["test"]["loss"]) for (epoch,) in histories] == [True, True]
