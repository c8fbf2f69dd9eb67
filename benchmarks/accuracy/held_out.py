"""Single runs, as `dglpool train` makes them, over several seeds."""

import json
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import networkx as nx
import torch

import dglpool

_FILES = {"NCI1": "tu/NCI1.zip", "BBBP": "molecules/BBBP.csv"}
# Constant features, so that only structure can tell the classes apart.
CLIQUE_SETTINGS: dict[str, Any] = {
    "preset": "paper",
    "features": "constant",
    "hidden": 16,
    "max_size": 4,
    "ratio": 0.75,
    "lr": 0.003,
    "epochs": 12,
}


def runs() -> Iterator[dict[str, Any]]:
    settings = [
        ("NCI1", {"model": model, "epochs": 15}) for model in ("subgattpool", "attpool-local", "attpool-global")
    ]
    settings += [("BBBP", {"split": split, "metric": "roc_auc", "epochs": 40}) for split in ("random", "scaffold")]
    for (dataset, chosen), seed in product(settings, range(3)):
        yield {"dataset": dataset, "settings": json.dumps(chosen), "seed": seed}


def train(run: dict[str, Any], data: Path) -> dict[str, float]:
    started, settings = time.perf_counter(), json.loads(run["settings"])
    metrics = dglpool.fit(data / _FILES[run["dataset"]], seed=run["seed"], progress=False, **settings).metrics
    return {
        **{name: round(metrics["test"][name], 4) for name in ("accuracy", "roc_auc")},
        "seconds_per_epoch": round(metrics["seconds_per_epoch"], 2),
        "seconds": round(time.perf_counter() - started),
    }


def clique_runs() -> Iterator[dict[str, Any]]:
    for chords, seed in product((False, True), range(10)):
        yield {"dataset": "cliques", "chords": chords, "seed": seed}


def clique_nodes(graph: Any) -> list[int]:
    return next(nodes for nodes in nx.find_cliques(nx.Graph(graph.to_networkx())) if len(nodes) == 4)


def train_on_cliques(run: dict[str, Any], data: Path) -> dict[str, float]:
    """Also how often a node of the clique gives the most attention, per sample, to a subtree that is the clique."""
    dataset, hits = dglpool.load_dataset("cliques"), []
    model = dglpool.fit(
        dataset, "subgattpool", chords=run["chords"], seed=run["seed"], progress=False, **CLIQUE_SETTINGS
    )
    conv = model.net.embed[0][0]
    for graph, _ in dataset[:40:2]:
        clique = torch.tensor(clique_nodes(graph))
        _, (subtrees, weights) = conv(graph, torch.ones(8, 1), get_attention=True)
        inside = torch.isin(subtrees, clique).all(1)
        for root in subtrees[inside, 0].unique():
            own = subtrees[:, 0] == root
            if (own & ~inside).any():
                hits.append(bool(weights[own & inside].max() > weights[own & ~inside].max() + 1e-6))
    return {"accuracy": model.metrics["accuracy"], "clique_on_top": round(sum(hits) / len(hits), 3)}
