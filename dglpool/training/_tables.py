"""Tables of predictions, and CSV that a spreadsheet will not run."""

import json
from typing import Any

import numpy as np
import pandas as pd

from dglpool.data._dataset import Dataset
from dglpool.data._targets import Target


def prediction_table(
    dataset: Dataset, targets: list[Target], predictions: list[np.ndarray], embedding: np.ndarray
) -> pd.DataFrame:
    """A row for each input row. One that could not be read has empty predictions and an error."""
    source, results = dataset._source, {}
    for target, predicted in zip(targets, predictions, strict=True):
        prefix = f"{target.name}_" if len(targets) > 1 else ""
        if target.classes is None:
            results[f"{prefix}prediction"] = pd.Series(predicted)
            continue
        results[f"{prefix}prediction"] = (
            pd.Series(target.classes).convert_dtypes().take(predicted.argmax(1)).reset_index(drop=True)
        )
        results.update(
            {
                f"{prefix}probability_{label}": pd.Series(column)
                for label, column in zip(target.classes, predicted.T, strict=True)
            }
        )
    results.update({f"embedding_{i}": pd.Series(column) for i, column in enumerate(embedding.T)})
    table = pd.DataFrame(results).set_axis(dataset._rows)
    if dataset._is_whole:
        table = table.reindex(range(len(source.columns)))

    rows = table.index.to_numpy()
    inputs = {"row": rows}
    for column in source.ids, source.smiles:
        if column is not None:
            taken = column.name in ("row", "error", *results)
            inputs[f"input_{column.name}" if taken else str(column.name)] = column.to_numpy()[rows]
    errors = pd.DataFrame({"error": [source.problems.get(row, "") for row in rows]})
    return pd.concat([pd.DataFrame(inputs), table.reset_index(drop=True), errors], axis=1)


def json_records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(table.to_json(orient="records"))


def csv_bytes(table: pd.DataFrame) -> bytes:
    text_columns = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    safe = table.copy()
    for name in text_columns:
        safe[name] = table[name].map(_as_text, na_action="ignore")
    return safe.rename(columns=_as_text).to_csv(index=False, lineterminator="\r\n").encode()


def _as_text(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from reading a cell as a formula."""
    risky = isinstance(cell, str) and (cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@")))
    return f"'{cell}" if risky else cell
