"""The TU format: NAME_A.txt, NAME_graph_indicator.txt and their optional companions."""

import re
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from dglpool.data._cells import as_numbers
from dglpool.data._dataset import Source
from dglpool.data._graphs import Graphs, first_of_each_edge
from dglpool.data._limits import MAX_GRAPHS
from dglpool.data._text_tables import decode, line_of, read_numbers
from dglpool.graph._batch import offsets_from

EDGE_FILE_SUFFIX = "_a.txt"


class _Files:
    """One dataset's files, by the part of their name that follows the dataset's."""

    def __init__(
        self, origin: Path, files: Mapping[PurePosixPath, Callable[[], bytes]], edge_file: PurePosixPath
    ) -> None:
        self.origin, self.dataset = origin, edge_file.name[: -len(EDGE_FILE_SUFFIX)]
        self._files = {path.name.lower(): read for path, read in files.items() if path.parent == edge_file.parent}

    def name(self, part: str) -> str:
        return f"{self.dataset}_{part}.txt"

    def has(self, part: str) -> bool:
        return self.name(part).lower() in self._files

    def read(self, part: str) -> bytes:
        if not self.has(part):
            raise ValueError(f"{self.origin} has no {self.name(part)}, which every TU dataset needs.")
        return self._files[self.name(part).lower()]()

    def ids(self, part: str, width: int, most: int, what: str) -> list[np.ndarray]:
        """Columns of ids from 1 to ``most``, counted from 0."""
        columns = read_numbers(self.read(part), self.name(part), np.int32, width)
        for column in columns:
            if (bad := (column < 1) | (column > most)).any():
                raise self.fault(part, int(bad.argmax()), f"id {column[bad.argmax()]} is not from 1 to {most}, {what}.")
        return [column - 1 for column in columns]

    def rows(self, part: str, dtype: type[np.number], count: int, counted_in: str) -> np.ndarray | None:
        if not self.has(part):
            return None
        values = np.stack(read_numbers(self.read(part), self.name(part), dtype), axis=1)
        if len(values) != count:
            raise ValueError(
                f"{self.name(part)} has {len(values)} rows, "
                f"but needs one for each of the {count} rows of {self.name(counted_in)}."
            )
        return values

    def fault(self, part: str, row: int, problem: str) -> ValueError:
        return ValueError(f"{self.name(part)}, line {line_of(self.read(part), row)}: {problem}")


def read_tu(origin: Path, contents: Mapping[PurePosixPath, Callable[[], bytes]], edge_file: PurePosixPath) -> Source:
    files = _Files(origin, contents, edge_file)
    (graph_of,) = files.ids("graph_indicator", 1, MAX_GRAPHS, "the limit on graphs")
    columns, tasks = _read_targets(files, int(graph_of.max(initial=-1)) + 1)
    classes = [name for name, task in tasks.items() if task == "classification"]
    return Source(files.dataset, _read_graphs(files, graph_of, len(columns)), columns, classes or list(tasks), tasks)


def _read_graphs(files: _Files, graph_of: np.ndarray, count: int) -> Graphs:
    nodes = len(graph_of)
    sources, targets = files.ids("A", 2, nodes, f"the number of nodes in {files.name('graph_indicator')}")
    if not len(sources):
        warnings.warn(f"{files.name('A')} is empty, so no graph has an edge.", stacklevel=2)
    if (crossing := graph_of[sources] != graph_of[targets]).any():
        raise files.fault(
            "A", int(crossing.argmax()), f"this edge joins two graphs. Check {files.name('graph_indicator')}."
        )
    node_data = [
        files.rows(part, dtype, nodes, "graph_indicator")
        for part, dtype in (("node_labels", np.int64), ("node_attributes", np.float32))
    ]
    edge_data = {
        "label": files.rows("edge_labels", np.int64, len(sources), "A"),
        "attr": files.rows("edge_attributes", np.float32, len(sources), "A"),
    }

    if (graph_of[1:] < graph_of[:-1]).any():
        order = graph_of.argsort(kind="stable")
        renumbered = order.argsort().astype(np.int32)
        graph_of, sources, targets = graph_of[order], renumbered[sources], renumbered[targets]
        node_data = [values if values is None else values[order] for values in node_data]

    lines = first_of_each_edge(sources, targets, nodes)
    sources, targets = sources[lines], targets[lines]
    sizes = np.bincount(graph_of, minlength=count)
    offsets = offsets_from(sizes).astype(np.int32)
    edge_counts = np.diff(sources.searchsorted(offsets))
    shift = offsets[:-1].repeat(edge_counts)
    kept_data = {name: values[lines] for name, values in edge_data.items() if values is not None}
    return Graphs(sizes, edge_counts, sources - shift, targets - shift, node_data[0], node_data[1], kept_data)


def _read_targets(files: _Files, last_graph: int) -> tuple[pd.DataFrame, dict[str, str]]:
    """The label files say how many graphs there are, since the last ones may have no nodes."""
    tables, tasks = [], {}
    for part, name, task in (
        ("graph_labels", "label", "classification"),
        ("graph_attributes", "attribute", "regression"),
    ):
        if files.has(part):
            table = _read_cells(files, part, last_graph)
            table.columns = [name] if table.shape[1] == 1 else [f"{name}_{i}" for i in range(table.shape[1])]
            tasks.update(dict.fromkeys(table.columns, task))
            tables.append(table)
    if len({len(table) for table in tables}) > 1:
        raise ValueError(
            f"{files.name('graph_labels')} has {len(tables[0])} rows, "
            f"but {files.name('graph_attributes')} has {len(tables[1])}."
        )
    return pd.concat(tables, axis=1) if tables else pd.DataFrame(index=range(last_graph)), tasks


def _read_cells(files: _Files, part: str, last_graph: int) -> pd.DataFrame:
    """As text, since labels may be words or missing."""
    name, text = files.name(part), decode(files.read(part), files.name(part))
    delimiter = re.compile(";" if ";" in text else "[\t,]")
    rows = [
        [cell.strip().strip('"') for cell in delimiter.split(line)] for line in text.splitlines() if line.strip(" \t,;")
    ]
    for i, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise files.fault(part, i, f"expected {len(rows[0])} value(s), but found {len(row)}. Correct the line.")
    table = pd.DataFrame(rows, columns=None if rows else [0])
    if len(table) < last_graph:
        raise ValueError(
            f"{name} has {len(table)} rows, but {files.name('graph_indicator')} names {last_graph} graphs. "
            "Write nan for a missing value."
        )
    # A title would shift every label, and would pass for one more graph with no nodes.
    if len(table) > last_graph and as_numbers(table.iloc[0]).isna().all() and (table[0] == table.iat[0, 0]).sum() == 1:
        raise files.fault(part, 0, f"{rows[0][0][:40]!r} looks like a title or header. Remove it.")
    return table
