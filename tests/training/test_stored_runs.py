"""Runs that released versions wrote. They are never regenerated."""

import json
import shutil
from functools import partial

import pandas as pd
import pytest
import torch

import dglpool
from tests.support.processes import ROOT
from tests.support.runs import quick_fit

STORED = ROOT / "tests" / "fixtures" / "format-1"
pytestmark = pytest.mark.filterwarnings("ignore:The networks ignore")


@pytest.fixture(autouse=True)
def _chem():
    pytest.importorskip("rdkit")


def as_stored(record):
    """The settings that a preset chose then, since presets may improve."""
    settings = record["settings"]
    options = {key: value for key, value in settings["options"].items() if key not in ("attention", "pooler")}
    return {**options, "lr": settings["lr"], "batch_size": settings["batch_size"]}


@pytest.mark.parametrize("name", ["attpool-local", "subgattpool"])
def test_a_stored_model_predicts_what_it_did(name):
    table, stored = (
        dglpool.load_model(STORED / name).predict(STORED / "molecules.csv"),
        pd.read_csv(STORED / f"{name}.csv"),
    )
    assert table["probability_amine"].tolist() == pytest.approx(stored["probability_amine"].tolist(), abs=1e-4)


@pytest.mark.parametrize("name", ["attpool-local", "subgattpool"])
def test_a_stored_run_resumes(name, tmp_path):
    folder = shutil.copytree(STORED / name, tmp_path / name)
    before = dglpool.load_model(folder).metrics
    model = quick_fit(STORED / "molecules.csv", name, **as_stored(before), epochs=3, out=folder, resume=True)
    assert model.metrics["history"][:-1] == before["history"]


def test_stored_folds_are_reused_only_at_the_default_of_an_option_that_they_predate(tmp_path):
    folder, stored = shutil.copytree(STORED / "cv", tmp_path / "cv"), json.loads((STORED / "cv/cv.json").read_text())
    run = partial(dglpool.cross_validate, STORED / "molecules.csv", "gin", folds=2, epochs=1, out=folder)
    with pytest.raises(ValueError, match="normalize_readout=False, not True"):
        run(**as_stored(stored), normalize_readout=True)
    stored["settings"]["options"]["normalize_readout"] = False
    assert {"format_version": 1, **run(**as_stored(stored))} == stored


def test_state_dicts_keep_their_keys_and_shapes():
    for call, shapes in json.loads((STORED / "state_dicts.json").read_text()).items():
        eval(call, {"dglpool": dglpool}).load_state_dict({key: torch.zeros(shape) for key, shape in shapes.items()})
