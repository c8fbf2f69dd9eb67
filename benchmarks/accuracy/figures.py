"""The papers' figures, from models trained here."""

from itertools import product
from pathlib import Path

import numpy as np

import dglpool
from benchmarks import IMAGES
from benchmarks.accuracy.held_out import CLIQUE_SETTINGS, clique_nodes
from dglpool import viz


def _embeddings(model: dglpool.Model, dataset: dglpool.Dataset) -> np.ndarray:
    return model.predict(dataset, embeddings=True).filter(like="embedding_").to_numpy()


def _labels(dataset: dglpool.Dataset) -> list[int]:
    return [int(label) for _, label in dataset]


def subtree_attention() -> None:
    dataset = dglpool.load_dataset("cliques")
    model = dglpool.fit(dataset, "subgattpool", chords=True, num_samples=None, progress=False, **CLIQUE_SETTINGS)
    viz.draw_subtrees(model.explain(dataset, 0), min(clique_nodes(dataset[0][0])), IMAGES / "subtrees.png")


def ablations(data: Path) -> None:
    dataset, maps = dglpool.load_dataset(data / "tu/MUTAG.zip"), {}
    titles = "Neither attention", "Level attention alone", "Subgraph attention alone", "SubGattPool"
    for title, (subgraph, level) in zip(titles, product((False, True), repeat=2), strict=True):
        options = {"subgraph_attention": subgraph, "level_attention": level}
        model = dglpool.fit(
            dataset, "subgattpool", preset="authors", epochs=50, metric="loss", progress=False, **options
        )
        maps[title] = _embeddings(model, dataset)
    viz.draw_embeddings(maps, _labels(dataset), IMAGES / "ablations.png")


def levels_and_kept_nodes(data: Path) -> None:
    dataset = dglpool.load_dataset(data / "tu/COLLAB-500.zip")
    models = {
        attention: dglpool.fit(
            dataset, f"attpool-{attention}", preset="authors", epochs=20, metric="loss", progress=False
        )
        for attention in ("global", "local")
    }
    levels = np.split(_embeddings(models["local"], dataset), 4, axis=1)
    viz.draw_embeddings(
        {f"Level {i}": rows for i, rows in enumerate(levels, 1)}, _labels(dataset), IMAGES / "levels.png"
    )
    # The first two that are sparse enough to read.
    rows = [row for row, (graph, _) in enumerate(dataset) if graph.num_edges() < 8 * graph.num_nodes()][:2]
    panels = {f"Graph {row}, {name}": model.explain(dataset, row) for row in rows for name, model in models.items()}
    viz.draw_kept_nodes(panels, IMAGES / "kept.png")


def draw_all(data: Path) -> None:
    subtree_attention()
    ablations(data)
    levels_and_kept_nodes(data)
