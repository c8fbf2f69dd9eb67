"""One graph or molecule, drawn the same way in every panel."""

import io
from itertools import pairwise
from typing import Any

import numpy as np

from dglpool._extras import import_extra
from dglpool.data._molecules import parse_smiles
from dglpool.training._explain import Explanation
from dglpool.viz._figure import GREY, ORANGE
from dglpool.viz._layout import layout

_NUMBERED_NODES, _MOLECULE_PIXELS = 40, (900, 760)


class Drawing:
    def __init__(self, explanation: Explanation) -> None:
        self._edges = np.unique(np.sort(explanation.edges, axis=1), axis=0)
        self._numbered = explanation.num_nodes <= _NUMBERED_NODES
        self._image = None
        if explanation.smiles is None:
            self._positions = layout(explanation.num_nodes, self._edges)
            self._area = float(np.clip(4000 / max(explanation.num_nodes, 1), 14, 260))
        else:
            self._image, self._positions = self._depict(explanation.smiles)
            bonds = np.linalg.norm(np.subtract(*self._positions[self._edges.T]), axis=1)
            self._area = (0.25 * (np.median(bonds) if len(bonds) else 90)) ** 2

    def draw(self, axes: Any, title: str, nodes: Any, colors: Any, **scale: Any) -> Any:
        """Colours these nodes, and returns them as matplotlib's collection."""
        axes.set_title(title, fontsize=11)
        axes.set_axis_off()
        axes.set_aspect("equal")
        if self._image is not None:
            axes.imshow(self._image, zorder=3)
            return axes.scatter(
                *self._positions[nodes].T, self._area, colors, alpha=0.6, linewidths=0, zorder=2, **scale
            )
        width = float(np.clip(12 / np.sqrt(len(self._edges) + 1), 0.2, 1.2))
        lines = import_extra("matplotlib.collections", "plot").LineCollection
        axes.add_collection(lines(self._positions[self._edges], colors=GREY, linewidths=width, zorder=0))
        axes.scatter(*self._positions.T, self._area * 0.8, "#e4e4e4", edgecolors=GREY, linewidths=0.3)
        for node, place in enumerate(self._positions if self._numbered else ()):
            axes.annotate(node, place, ha="center", va="center", fontsize=7, zorder=4)
        axes.margins(0.08)
        return axes.scatter(*self._positions[nodes].T, self._area, colors, alpha=0.8, linewidths=0, zorder=2, **scale)

    def mark_path(self, axes: Any, path: tuple[int, ...]) -> None:
        for ends in pairwise(path):
            axes.plot(*self._positions[list(ends)].T, color=ORANGE, linewidth=3, zorder=1)

    def _depict(self, smiles: str) -> tuple[np.ndarray, np.ndarray]:
        molecule = parse_smiles(smiles)
        canvas = import_extra("rdkit.Chem.Draw.rdMolDraw2D", "chem").MolDraw2DCairo(*_MOLECULE_PIXELS)
        options = canvas.drawOptions()
        options.clearBackground, options.addAtomIndices = False, self._numbered
        options.bondLineWidth, options.padding, options.fixedBondLength = 3, 0.08, 70
        canvas.DrawMolecule(molecule)
        canvas.FinishDrawing()
        places = [tuple(canvas.GetDrawCoords(atom)) for atom in range(molecule.GetNumAtoms())]
        return import_extra("matplotlib.image", "plot").imread(io.BytesIO(canvas.GetDrawingText())), np.array(places)
