"""Pictures of many graphs or many runs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.manifold import TSNE

from dglpool.viz._figure import BLUE, PathLike, finish, new_figure, plain, without_frame


def draw_embeddings(embeddings: Mapping[str, Any], labels: Any, path: PathLike = None, *, seed: int = 0) -> Any:
    """A t-SNE map of each ``(graphs, features)`` array under its title, coloured by the graphs' labels."""
    figure, panels = new_figure(path, len(embeddings), 4)
    labels = np.asarray(labels)
    for panel, (title, rows) in zip(panels, embeddings.items(), strict=True):
        if np.ndim(rows) != 2 or len(rows) != len(labels) or len(labels) < 4:
            raise ValueError(
                f"{title!r} needs a row for each of the {len(labels)} labels, and at least 4, "
                f"but has shape {np.shape(rows)}."
            )
        points = TSNE(perplexity=min(30, len(labels) / 4), init="random", random_state=seed).fit_transform(
            np.asarray(rows)
        )
        for label in np.unique(labels):
            panel.scatter(*points[labels == label].T, s=12, alpha=0.7, linewidths=0, label=plain(label))
        panel.set(title=plain(title), xticks=[], yticks=[])
    figure.legend(
        panels[0].collections, map(plain, np.unique(labels)), title="label", loc="outside right center", markerscale=2
    )
    return finish(figure, path)


def draw_sensitivity(scores: Mapping[str, Mapping[Any, tuple[float, float]]], path: PathLike = None) -> Any:
    """A panel for each option, from ``{option: {value: (mean accuracy, standard deviation)}}``."""
    figure, panels = new_figure(path, len(scores), 4, (3, 3))
    for panel, (option, by_value) in zip(panels, scores.items(), strict=True):
        means, spreads = zip(*by_value.values(), strict=True)
        panel.errorbar(list(map(plain, by_value)), means, spreads, color=BLUE, marker="o", capsize=3)
        panel.set_xlabel(plain(option))
        panel.margins(x=0.15)
        panel.sharey(panels[0])
        without_frame(panel)
    panels[0].set_ylabel("accuracy")
    panels[0].autoscale()
    return finish(figure, path)
