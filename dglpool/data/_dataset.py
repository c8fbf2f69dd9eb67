"""What ``load_dataset`` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import dgl
import numpy as np
import pandas as pd
import torch

from dglpool.data._features import Encoding
from dglpool.data._graphs import Graphs
from dglpool.data._targets import Target, encode_targets, fit_targets


@dataclass
class Source:
    """All that a reader found. Rows count from 0, and a row that could not be read has no graph."""

    name: str
    graphs: Graphs
    columns: pd.DataFrame  # Whatever could be a target, with a row for each input row.
    target_names: list[str]
    tasks: dict[str, str] = field(default_factory=dict)  # Where the format or the user settles a column's task.
    problems: dict[int, str] = field(default_factory=dict)
    ids: pd.Series | None = None
    smiles: pd.Series | None = None
    canonical_smiles: list[str] | None = None  # One for each graph.

    @cached_property
    def rows(self) -> np.ndarray:
        """The input row of each graph."""
        return np.delete(np.arange(len(self.columns)), list(self.problems))

    @cached_property
    def item_encoding(self) -> Encoding:
        everything = np.arange(len(self.rows))
        return Encoding.fit(
            self.graphs, everything, Encoding.available(self.graphs, ("labels", "attributes"), "degree"), scale=False
        )

    @cached_property
    def item_targets(self) -> tuple[list[Target], torch.Tensor]:
        table = self.columns.iloc[self.rows]
        targets = fit_targets(table, self.target_names, self.tasks)
        values = torch.from_numpy(encode_targets(targets, table)).float()
        if all(target.classes for target in targets):
            values = values.nan_to_num(-1).long()
        return targets, values.squeeze(1)


class Dataset:
    """A sequence of ``(graph, label)``, made on demand from flat arrays. It fits DGL's ``GraphDataLoader``.

    Each graph has ``ndata["feat"]``, and the raw values behind it as ``ndata["label"]`` and ``ndata["attr"]``. A label
    is a class index (-1 if missing) or a number, or a vector of them. Index with a slice, list or mask for a subset.
    """

    def __init__(self, source: Source, positions: np.ndarray | None = None) -> None:
        self._source, self._graphs, self._is_whole = source, source.graphs, positions is None
        self._positions = np.arange(len(source.rows)) if positions is None else positions

    @property
    def name(self) -> str:
        return self._source.name

    @property
    def num_features(self) -> int:
        """The width of ``ndata["feat"]``."""
        return self._source.item_encoding.width

    @property
    def num_classes(self) -> int | None:
        """None unless there is one target and it has classes."""
        targets, _ = self._source.item_targets
        return len(targets[0].classes) if len(targets) == 1 and targets[0].classes else None

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[tuple[dgl.DGLGraph, torch.Tensor]]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, torch.Tensor):
            index = index.tolist()
        if not isinstance(index, Integral):
            return Dataset(self._source, self._positions[index])
        position = self._positions[[int(index)]]
        graphs, nodes, edges = self._graphs, self._graphs.nodes_of(position), self._graphs.edges_of(position)
        graph = dgl.graph(tuple(map(torch.from_numpy, graphs.batch_edges(position))), num_nodes=len(nodes))
        graph.ndata["feat"] = torch.from_numpy(self._source.item_encoding.encode(graphs, nodes))
        for name, values in ("label", graphs.node_labels), ("attr", graphs.node_attributes):
            if values is not None:
                graph.ndata[name] = torch.from_numpy(values[nodes])
        graph.edata.update({name: torch.from_numpy(values[edges]) for name, values in graphs.edge_data.items()})
        return graph, self._source.item_targets[1][position[0]]

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, graphs={len(self)})"

    def _input_row(self, row: int) -> "Dataset":
        """The one graph in that row of ``predict``'s table, where unreadable rows count too."""
        count = len(self._source.columns) if self._is_whole else len(self)
        if not 0 <= row < count:
            raise ValueError(f"The graph must be from 0 to {count - 1}, the rows of {self.name}, but got {row}.")
        if self._is_whole and row in self._source.problems:
            raise ValueError(f"Row {row} of {self.name} has no graph: {self._source.problems[row]}.")
        return self[self._rows == row] if self._is_whole else self[[row]]

    @property
    def _rows(self) -> np.ndarray:
        return self._source.rows[self._positions]

    @property
    def _sizes(self) -> np.ndarray:
        return self._graphs.sizes[self._positions]

    @property
    def _table(self) -> pd.DataFrame:
        return self._source.columns.iloc[self._rows]
