"""Pictures of what a model attended to in one graph."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from dglpool.training._explain import Explanation
from dglpool.viz._drawing import Drawing
from dglpool.viz._figure import BLUE, ORANGE, PathLike, finish, new_figure, plain, without_frame

_SHOWN_SUBTREES, _LARGE_GRAPH = 12, 300


def draw_explanation(explanation: Explanation, path: PathLike = None) -> Any:
    """The attention, the nodes kept or clusters formed at each level, the top subtrees and each level's weight."""
    levels, subtrees, weights = explanation.levels, explanation.subtrees, explanation.level_weights
    count = 1 + len(levels) + (len(subtrees) > 0) + (len(weights) > 1)
    figure, panels = (
        new_figure(path, count, 4) if explanation.num_nodes < _LARGE_GRAPH else new_figure(path, count, 3, (8, 7))
    )
    drawing, axes = Drawing(explanation), iter(panels)
    figure.suptitle(_headline(explanation), fontsize=12)
    if levels and "attention" in levels[0]:
        first, panel = levels[0].sort_values("attention"), next(axes)
        shown = drawing.draw(panel, "Level 1: attention", first["node"], first["attention"], cmap="YlOrRd")
        figure.colorbar(shown, ax=panel, shrink=0.6)
    elif len(subtrees):
        # A node with no neighbours gives all its attention to itself, which says nothing.
        joined = subtrees[subtrees.groupby("root")["root"].transform("size") > 1]
        top = (joined if len(joined) else subtrees).head(_SHOWN_SUBTREES)
        _draw_subtree(drawing, next(axes), "Level 1: the top subtree", top["subtree"].iloc[0])
        _draw_subtree_bars(next(axes), "Top subtrees, root first", top)
    else:
        drawing.draw(next(axes), "The graph", [], BLUE)
    for number, level in enumerate(levels, 2):
        _draw_level(drawing, next(axes), f"Level {number}", level)
    if len(weights) > 1:
        panel = next(axes)
        panel.bar_label(panel.bar(list(map(str, weights)), list(weights.values()), 0.6, color=BLUE), fmt="%.2f")
        panel.set(xlabel="level", ylim=(0, 1.08))
        panel.set_title("Weight of each level", fontsize=11)
        without_frame(panel)
    return finish(figure, path)


def draw_subtrees(explanation: Explanation, root: int, path: PathLike = None) -> Any:
    """One node's attention over its subtrees, as in Figure 3 of SubGattPool's paper."""
    own = explanation.subtrees[explanation.subtrees["root"] == root].head(_SHOWN_SUBTREES)
    if not len(own):
        raise ValueError(
            f"There are no subtrees of node {root!r}. Explain a subgattpool model, and name one of the graph's nodes."
        )
    figure, (left, right) = new_figure(path, 2)
    _draw_subtree(Drawing(explanation), left, f"The top subtree of node {root}", own["subtree"].iloc[0])
    _draw_subtree_bars(right, f"Subtrees of node {root}", own)
    return finish(figure, path)


def draw_kept_nodes(explanations: Mapping[str, Explanation], path: PathLike = None) -> Any:
    """The first pooling of each, side by side under its title, as in Figure 4 of AttPool's paper."""
    figure, panels = new_figure(path, len(explanations), 4)
    for panel, (title, explanation) in zip(panels, explanations.items(), strict=True):
        if not explanation.levels:
            raise ValueError(f"The explanation {title!r} has no pooling to draw. Explain a model that pools.")
        _draw_level(Drawing(explanation), panel, plain(title), explanation.levels[0])
    return finish(figure, path)


def _headline(explanation: Explanation) -> str:
    """The row's ids and prediction, with the probability of the predicted class alone."""
    row, parts = explanation.prediction, []
    for key, value in row.items():
        prefix, is_probability, label = key.partition("probability_")
        if is_probability and label == str(row.get(f"{prefix}prediction")):
            parts.append(f"probability {value:.2f}")
        elif not is_probability and value != explanation.smiles:
            parts.append(f"{plain(key)} {value:.4g}" if isinstance(value, float) else f"{plain(key)} {plain(value)}")
    return ",  ".join(parts[:6])


def _draw_level(drawing: Drawing, axes: Any, title: str, level: pd.DataFrame) -> None:
    if "kept" in level:
        kept = level["node"][level["kept"]]
        drawing.draw(axes, f"{title}: {len(kept)} of {len(level)} kept", kept, ORANGE)
    else:
        clusters, distinct = pd.factorize(level["cluster"])
        palette = 10 if len(distinct) <= 10 else 20
        scale = {"cmap": f"tab{palette}", "vmin": 0, "vmax": palette}
        drawing.draw(axes, f"{title}: {len(distinct)} main cluster(s)", level["node"], clusters % palette, **scale)


def _draw_subtree(drawing: Drawing, axes: Any, title: str, subtree: tuple[int, ...]) -> None:
    drawing.draw(axes, title, list(subtree), ORANGE)
    drawing.mark_path(axes, subtree)


def _draw_subtree_bars(axes: Any, title: str, subtrees: pd.DataFrame) -> None:
    names = ["-".join(map(str, subtree)) for subtree in subtrees["subtree"]]
    axes.barh(names, subtrees["attention"], color=[ORANGE] + [BLUE] * (len(names) - 1))
    axes.invert_yaxis()
    axes.set_xlabel("share of its root's attention")
    axes.set_title(title, fontsize=11)
    without_frame(axes)
