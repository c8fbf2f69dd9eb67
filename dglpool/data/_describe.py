"""The facts that ``dglpool info`` gives."""

from typing import Any

import numpy as np

from dglpool.data._dataset import Dataset
from dglpool.data._targets import Target, encode_targets


def describe(dataset: Dataset) -> dict[str, Any]:
    source, graphs = dataset._source, dataset._graphs
    targets, _ = source.item_targets
    values = encode_targets(targets, dataset._table)
    sizes = graphs.sizes if len(dataset) else np.zeros(1)
    return {
        "name": dataset.name,
        "num_graphs": len(dataset),
        "num_nodes": int(graphs.sizes.sum()),
        "num_edges": int(graphs.edge_counts.sum()),
        "num_classes": dataset.num_classes,
        "graph_sizes": {"min": int(sizes.min()), "median": float(np.median(sizes)), "max": int(sizes.max())},
        "isolated_nodes": int((graphs.degrees == 0).sum()),
        "node_label_values": []
        if graphs.node_labels is None
        else [len(np.unique(column)) for column in graphs.node_labels.T],
        "node_attributes": 0 if graphs.node_attributes is None else graphs.node_attributes.shape[1],
        "edge_data": list(graphs.edge_data),
        "columns": list(source.columns),
        "targets": [
            _describe_target(target, column, dataset._rows) for target, column in zip(targets, values.T, strict=True)
        ],
        "unreadable_rows": [{"row": row, "reason": reason} for row, reason in source.problems.items()],
    }


def _describe_target(target: Target, values: np.ndarray, rows: np.ndarray) -> dict[str, Any]:
    known, facts = values[~np.isnan(values)], {"name": target.name, "missing_rows": rows[np.isnan(values)].tolist()}
    if target.classes is None:
        return {**facts, "task": "regression", "mean": float(known.mean()) if len(known) else None}
    return {
        **facts,
        "task": "classification",
        "classes": {str(label): int((known == i).sum()) for i, label in enumerate(target.classes)},
    }
