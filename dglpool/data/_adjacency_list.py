"""DGCNN's format: a count, then ``nodes label`` for each graph and ``label degree neighbours...`` for each node."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dglpool.data._dataset import Source
from dglpool.data._graphs import Graphs
from dglpool.data._text_tables import decode


class _Lines:
    def __init__(self, text: str, name: str) -> None:
        self._name, self._number = name, 0
        self._lines: Iterator[tuple[int, str]] = (
            (i, line) for i, line in enumerate(text.splitlines(), 1) if line.strip()
        )

    def cells(self, expected: str) -> list[str]:
        self._number, line = next(self._lines, (self._number + 1, ""))
        if not line:
            raise self.fault(f"the file ends before {expected}")
        return line.split()

    def whole_numbers(self, cells: list[str], expected: str) -> list[int]:
        try:
            numbers = [int(cell) for cell in cells]
        except ValueError:
            raise self.fault(f"expected {expected}, but found {' '.join(cells)[:60]!r}") from None
        if max(map(abs, numbers), default=0) >= 2**31:
            raise self.fault("a number is over the limit of 2147483647")
        return numbers

    def require(self, condition: bool, problem: str) -> None:
        if not condition:
            raise self.fault(problem)

    def finish(self, count: int) -> None:
        self._number, line = next(self._lines, (0, ""))
        self.require(not line, f"there is more after the {count} graphs that the first line announces")

    def fault(self, problem: str) -> ValueError:
        return ValueError(
            f"{self._name}, line {self._number}: {problem}. See the adjacency-list format in docs/data.md."
        )


def read_adjacency_list(content: bytes, name: str) -> Source:
    lines = _Lines(decode(content, name), name)
    count, *rest = lines.whole_numbers(lines.cells("the number of graphs"), "the number of graphs")
    lines.require(not rest and count >= 0, "expected the number of graphs alone")
    sizes, labels, edge_counts, node_labels = [], [], [], []
    sources: list[int] = []
    targets: list[int] = []
    attributes: list[list[float]] = []
    for graph in range(count):
        cells = lines.cells(f"graph {graph}")
        (size,) = lines.whole_numbers(cells[:1], "a graph's node count")
        lines.require(len(cells) == 2 and size >= 0, "expected a graph's node count and label")
        first_edge = len(sources)
        for node in range(size):
            label, neighbors, values = _read_node(lines, size)
            lines.require(
                not attributes or len(values) == len(attributes[0]),
                "the degree does not match the number of values that follow it",
            )
            node_labels.append(label)
            attributes.append(values)
            sources += [node] * len(neighbors)
            targets += neighbors
        sizes.append(size)
        labels.append(cells[1])
        edge_counts.append(len(sources) - first_edge)
    lines.finish(count)
    node_attributes = np.array(attributes, dtype=np.float32) if attributes and attributes[0] else None
    graphs = Graphs(
        np.array(sizes),
        np.array(edge_counts),
        np.array(sources),
        np.array(targets),
        np.array(node_labels, dtype=np.int64)[:, None],
        node_attributes,
    )
    return Source(
        name.rpartition(".")[0], graphs, pd.DataFrame({"label": labels}), ["label"], {"label": "classification"}
    )


def _read_node(lines: _Lines, size: int) -> tuple[int, list[int], list[float]]:
    cells, expected = lines.cells("all of a graph's nodes"), "a node's label, degree and neighbours"
    lines.require(len(cells) >= 2, f"expected {expected}")
    label, degree = lines.whole_numbers(cells[:2], expected)
    lines.require(0 <= degree <= len(cells) - 2, f"the degree is {degree}, but {len(cells) - 2} values follow")
    neighbors = sorted(set(lines.whole_numbers(cells[2 : 2 + degree], expected)))
    lines.require(
        not neighbors or (neighbors[0] >= 0 and neighbors[-1] < size), f"neighbours must be from 0 to {size - 1}"
    )
    try:
        values = [float(cell) for cell in cells[2 + degree :]]
    except ValueError:
        values = [np.nan]
    lines.require(
        all(abs(value) < 3e38 for value in values), "the attributes after the neighbours must be finite numbers"
    )
    return label, neighbors, values
