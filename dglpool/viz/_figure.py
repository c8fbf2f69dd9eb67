"""Making and saving figures, without pyplot's global state."""

import os
from pathlib import Path
from typing import Any

from dglpool._atomic import replacing
from dglpool._extras import import_extra

PathLike = str | os.PathLike[str] | None
BLUE, ORANGE, GREY = "#2a6fb0", "#e07b24", "#c4c4c4"
_FORMATS = (".png", ".svg")


def new_figure(path: PathLike, panels: int, most_across: int = 3, size: tuple[float, float] = (4, 3.6)) -> Any:
    """A figure and its axes. A bad path is refused here, before any slow drawing."""
    if path is not None and Path(path).suffix.lower() not in _FORMATS:
        raise ValueError(f"A picture's name must end in .png or .svg, but got {os.fspath(path)!r}.")
    if panels == 0:
        raise ValueError("There is nothing to draw. Give at least one panel.")
    down = -(-panels // most_across)
    across = -(-panels // down)
    figure = import_extra("matplotlib.figure", "plot").Figure((across * size[0], down * size[1]), layout="constrained")
    return figure, [figure.add_subplot(down, across, i + 1) for i in range(panels)]


def finish(figure: Any, path: PathLike) -> Any:
    if path is not None:
        with replacing(Path(path)) as file:
            figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=110)
    return figure


def plain(text: object) -> str:
    """A user's words as a label: on one line, short, and never read as a formula."""
    line = "".join(character if character.isprintable() else " " for character in str(text))
    return (line if len(line) <= 60 else line[:57] + "...").replace("$", r"\$")


def without_frame(axes: Any) -> None:
    axes.spines[["top", "right"]].set_visible(False)
