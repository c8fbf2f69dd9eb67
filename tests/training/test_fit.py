import numpy as np
import pandas as pd
import pytest
import torch

import dglpool
from dglpool._presets import MODELS
from dglpool.data._batching import plan_batches
from tests.support.graphs import path, star
from tests.support.runs import assert_same_weights, cliques, quick_fit


@pytest.mark.parametrize(("model", "preset"), [(name, preset) for name in MODELS for preset in MODELS[name].presets])
def test_every_model_trains_saves_and_predicts_the_same_after_loading(model, preset, device, tmp_path):
    trained = quick_fit(model=model, preset=preset, device=device, out=tmp_path)
    loaded = dglpool.load_model(tmp_path, device=device)
    pd.testing.assert_frame_equal(loaded.predict(cliques()), trained.predict(cliques()), check_exact=True)
    assert loaded.metrics == trained.metrics


@pytest.mark.parametrize("model", ["attpool-local", "attpool-global", "subgattpool"])
def test_the_papers_models_learn_the_cliques(model, device):
    assert dglpool.fit("cliques", model, epochs=5, device=device, progress=False).metrics["accuracy"] >= 0.85


@pytest.mark.parametrize("model", ["attpool-local", "attpool-global", "subgattpool"])
def test_the_default_presets_start_with_a_sane_loss_on_hubs(model):
    stars = dglpool.load_dataset([star(leaves) for leaves in range(200, 220)], labels=[0, 1] * 10)
    assert dglpool.fit(stars, model, epochs=1, progress=False).metrics["history"][0]["loss"] < 2


def test_a_seed_fixes_the_result_and_leaves_torchs_generator_alone(device):
    state = torch.get_rng_state()
    first, again, other = (quick_fit(model="subgattpool", seed=seed, device=device) for seed in (1, 1, 2))
    assert_same_weights(first, again)
    assert first.metrics["test"]["loss"] != other.metrics["test"]["loss"]
    assert torch.equal(state, torch.get_rng_state())


def test_the_split_is_stratified_saved_by_row_and_what_the_scores_are_of(tmp_path):
    model = quick_fit(cliques(100), out=tmp_path)
    split = pd.read_csv(next(tmp_path.glob("split-*.csv")))
    assert split["row"].tolist() == list(range(100))
    assert split.groupby(["part", split["row"] % 2]).size().tolist() == [5, 5, 40, 40, 5, 5]
    assert model.evaluate(cliques(100)[split["row"][split["part"] == "test"].tolist()]) == model.metrics["test"]


def test_patience_stops_and_the_best_epoch_is_kept():
    valid = cliques(120)[80:]
    model = quick_fit(valid=valid, epochs=200, patience=2, lr=0.3, metric="loss")
    losses = [epoch["valid"]["loss"] for epoch in model.metrics["history"]]
    assert len(losses) == model.metrics["best_epoch"] + 2 < 200
    assert model.evaluate(valid)["loss"] == min(losses)


def test_class_weights_even_out_what_cannot_be_told_apart():
    data = dglpool.load_dataset([path(3)] * 100, labels=[0] * 90 + [1] * 10)
    settings = {"valid": data[80:], "test": data, "epochs": 60, "lr": 0.02, "batch_size": 100, "metric": "loss"}
    plain, weighted = (
        quick_fit(data, "gcn", class_weights=flag, **settings).metrics["history"] for flag in (False, True)
    )
    assert plain[-1]["loss"] == pytest.approx(-0.9 * np.log(0.9) - 0.1 * np.log(0.1), abs=0.02)
    assert weighted[-1]["loss"] == pytest.approx(np.log(2), abs=0.02)


def test_regression_and_classes_together_with_missing_values():
    sizes = np.arange(200) % 10 + 2
    labels = {"size": np.where(np.arange(200) % 7, sizes * 100.5, np.nan), "large": np.where(sizes > 6, "yes", "no")}
    model = quick_fit(dglpool.load_dataset([path(size) for size in sizes], labels=labels), epochs=25, lr=0.01)
    scores = model.metrics["test"]["targets"]
    assert scores["size"]["rmse"] < scores["size"]["baseline"]["rmse"] / 3
    assert scores["large"]["accuracy"] > 0.9 > scores["large"]["baseline"]["accuracy"]


def test_the_encoding_comes_from_the_training_part_and_unseen_labels_get_a_warning():
    graphs = [path(2) for _ in range(21)]
    for i, graph in enumerate(graphs):
        graph.ndata["label"] = torch.tensor([1, 99 if i == 20 else 2 + i % 2])
    data = dglpool.load_dataset(graphs, labels=np.arange(21) % 2)
    model = quick_fit(data[:20], features="labels")
    assert model.net._in_feats == 3
    with pytest.warns(UserWarning, match=r"not seen in training are encoded as zeros: \[99\]"):
        assert model.predict(graphs[20])["probability_1"].between(0, 1).all()


def test_a_class_too_small_to_stratify_gets_a_warning():
    with pytest.warns(UserWarning, match="too small to stratify"):
        model = quick_fit(dglpool.load_dataset([path(3)] * 21, labels=[0, 1] * 10 + [2]))
    assert "probability_2" in model.predict([path(3)])


def test_batches_are_bounded_by_nodes():
    batches = plan_batches(np.arange(6), np.array([4, 4, 50, 4, 4, 4]), 32, 10)
    assert [batch.tolist() for batch in batches] == [[0, 1], [2], [3, 4], [5]]


def test_a_loss_that_turns_nan_stops_with_a_message():
    with pytest.raises(FloatingPointError, match="Try a lower lr"):
        quick_fit(lr=1e30)


@pytest.mark.parametrize(("model", "least"), [("subgattpool", 0.74), ("attpool-local", 0.69), ("attpool-global", 0.69)])
def test_nci1_is_learnt_in_a_few_epochs(model, least, shared):
    trained = dglpool.fit(shared / "data/tu/NCI1.zip", model, epochs=6, progress=False)
    assert trained.metrics["accuracy"] >= least
