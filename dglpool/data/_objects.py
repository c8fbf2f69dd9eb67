"""Graphs that are in Python already: DGL's, networkx's and SMILES, alone or paired with labels."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import dgl
import networkx as nx
import numpy as np
import pandas as pd
import torch

from dglpool.data._dataset import Source
from dglpool.data._graphs import Graphs
from dglpool.data._limits import MAX_NODES
from dglpool.data._molecules import read_molecules
from dglpool.graph._convert import check_graph

_LABEL_KEYS = ("label", "node_labels", "labels")
# "attr" comes first because our own items keep their raw values there, beside the encoded "feat".
_FEATURE_KEYS = ("attr", "node_attr", "feat", "features", "x", "h")


def read_objects(items: Any, labels: Any = None, name: str = "graphs") -> Source:
    if isinstance(items, dgl.DGLGraph):
        items = dgl.unbatch(items)
    elif isinstance(items, nx.Graph):
        items = [items]
    elif isinstance(items, Mapping) or not (isinstance(items, Iterable) or hasattr(items, "__getitem__")):
        raise TypeError(
            f"Cannot load a {type(items).__name__}. Give a path, a dataset name, a DataFrame, "
            "or a list of graphs or SMILES."
        )
    # Not every DGL dataset raises IndexError at its end.
    items = list(items) if isinstance(items, Iterable) else [items[i] for i in range(len(items))]
    if items and all(isinstance(item, tuple | list) and len(item) == 2 for item in items):
        items, labels = [graph for graph, _ in items], [label for _, label in items] if labels is None else labels
    elif labels is None and items and all(isinstance(item, nx.Graph) and "label" in item.graph for item in items):
        labels = [item.graph["label"] for item in items]
    columns = _label_table(labels, len(items))

    if any(isinstance(item, str) for item in items):
        smiles = pd.Series(items, name="smiles", dtype=object).fillna("").astype(str).str.strip()
        graphs, canonical, problems = read_molecules(smiles)
        return Source(name, graphs, columns, list(columns), {}, problems, None, smiles, canonical)
    return Source(
        name,
        _flatten([_from_networkx(item) if isinstance(item, nx.Graph) else item for item in items]),
        columns,
        list(columns),
    )


def _label_table(labels: Any, count: int) -> pd.DataFrame:
    if isinstance(labels, pd.Series):
        labels = {labels.name or "label": labels}
    groups = {} if labels is None else labels if isinstance(labels, Mapping | pd.DataFrame) else {"label": labels}
    table = pd.DataFrame(index=range(count))
    for name, values in groups.items():
        rows = [np.ravel(value.tolist() if isinstance(value, torch.Tensor) else value).tolist() for value in values]
        if len(rows) != count or len(set(map(len, rows))) > 1:
            raise ValueError(
                f"There must be a label, or an equal number of them, for each of the {count} graphs, "
                f"but {name!r} has {len(rows)} rows."
            )
        for i, column in enumerate(zip(*rows, strict=True)):
            table[str(name) if len(rows[0]) == 1 else f"{name}_{i}"] = pd.Series(column)
    return table


def _from_networkx(graph: nx.Graph) -> dgl.DGLGraph:
    number = {node: i for i, node in enumerate(graph)}
    edges = torch.tensor(
        [(number[u], number[v]) for u, v in graph.to_directed(as_view=True).edges()], dtype=torch.int64
    ).view(-1, 2)
    converted = dgl.graph((edges[:, 0].contiguous(), edges[:, 1].contiguous()), num_nodes=len(number))
    for key in *_LABEL_KEYS, *_FEATURE_KEYS:
        if values := [np.asarray(value) for _, value in graph.nodes(data=key) if value is not None]:
            if len(values) < len(number) or any(
                value.dtype.kind not in "biuf" or value.shape != values[0].shape for value in values
            ):
                raise ValueError(
                    f"The node attribute {key!r} must be numbers of one shape on every node. "
                    "Map text labels to integers."
                )
            converted.ndata[key] = torch.from_numpy(np.stack(values))
    return converted


def _flatten(graphs: Sequence[dgl.DGLGraph]) -> Graphs:
    for i, graph in enumerate(graphs):
        if not isinstance(graph, dgl.DGLGraph):
            raise TypeError(
                f"Item {i} is a {type(graph).__name__}, but must be a DGLGraph, a networkx graph or a SMILES string."
            )
        check_graph(graph)
    sizes = np.array([graph.num_nodes() for graph in graphs])
    if sizes.sum() > MAX_NODES:
        raise ValueError(f"These graphs have {sizes.sum()} nodes, over the limit of {MAX_NODES}. Load them in parts.")
    filled = {i: graph for i, graph in enumerate(graphs) if graph.num_nodes()}
    keys = {key for graph in filled.values() for key in graph.ndata}
    chosen = [next((key for key in group if key in keys), None) for group in (_LABEL_KEYS, _FEATURE_KEYS)]
    if chosen == [None, None] and (own := sorted(key for key in keys if not key.startswith("_"))):
        raise ValueError(
            f"The graphs have ndata {own}, but dglpool reads 'feat' and 'label'. Rename the one to use, or delete them."
        )
    arrays = [_node_values(filled, key) for key in chosen if key]
    categories = [values.astype(np.int64) for values in arrays if values.dtype.kind != "f"]
    numbers = [values for values in arrays if values.dtype.kind == "f"]

    edges = np.concatenate(
        [np.empty((2, 0), int), *(torch.stack(graph.edges()).cpu().numpy() for graph in filled.values())], axis=1
    )
    joined = [graph for graph in graphs if graph.num_edges()]
    shared = [
        key
        for key in (joined[0].edata if joined else ())
        if not key.startswith("_") and all(key in graph.edata for graph in joined)
    ]
    edge_data = {key: torch.cat([graph.edata[key] for graph in joined]).detach().cpu().numpy() for key in shared}
    labels, attributes = (np.hstack(parts) if parts else None for parts in (categories, numbers))
    return Graphs(
        sizes, np.array([graph.num_edges() for graph in graphs]), edges[0], edges[1], labels, attributes, edge_data
    )


def _node_values(graphs: Mapping[int, dgl.DGLGraph], key: str) -> np.ndarray:
    parts: list[np.ndarray] = []
    for i, graph in graphs.items():
        if key not in graph.ndata:
            raise ValueError(f"Graph {i} has no ndata[{key!r}], but others do. Give it to every graph.")
        values = graph.ndata[key].detach().cpu().reshape(graph.num_nodes(), -1)
        parts.append((values.float() if values.is_floating_point() else values.long()).numpy())
        if parts[-1].shape[1] != parts[0].shape[1] or not np.isfinite(parts[-1]).all():
            raise ValueError(
                f"ndata[{key!r}] of graph {i} must hold {parts[0].shape[1]} finite value(s) for each node, "
                "as in the first graph."
            )
    joined = np.concatenate(parts)
    return joined.astype(np.float32, copy=False) if joined.dtype.kind == "f" else joined
