"""``load_dataset``: picks the reader."""

import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from dglpool.data import _cliques
from dglpool.data._adjacency_list import read_adjacency_list
from dglpool.data._archive import list_files
from dglpool.data._dataset import Dataset, Source
from dglpool.data._dgl_file import read_dgl_file
from dglpool.data._download import fetch_tu
from dglpool.data._objects import read_objects
from dglpool.data._smiles_table import Columns, from_table, read_smiles_table
from dglpool.data._targets import TASKS, require_column
from dglpool.data._tu import EDGE_FILE_SUFFIX, read_tu
from dglpool.ops._arguments import checked_choice

_LISTED_ROWS = 50


def load_dataset(
    name_or_path: Any = _cliques.NAME,
    *,
    labels: Any = None,
    target: str | Sequence[str] | None = None,
    task: str | None = None,
    smiles_column: str | None = None,
    id_column: str | None = None,
) -> Dataset:
    """Reads graphs into a :class:`Dataset`. docs/data.md describes each format.

    Parameters
    ----------
    name_or_path
        A TU zip or folder, an adjacency-list file, a table of SMILES, a DGL ``.bin`` file, the name of a TU dataset
        to download, or ``"cliques"``. In Python also a DataFrame, a DGL dataset, or a list of SMILES, DGL or
        networkx graphs, alone or as ``(graph, label)`` pairs.
    labels : sequence, dict or DataFrame, optional
        For a list without labels.
    target : str or sequence of str, optional
        The columns to predict.
    task : {"classification", "regression"}, optional
        By default text and up to 20 distinct whole numbers are classes.
    smiles_column, id_column : str, optional
        For tables whose columns have unusual names.

    Examples
    --------
    >>> graph, label = load_dataset("cliques")[0]
    >>> graph.num_nodes(), label
    (8, tensor(1))
    """
    if isinstance(name_or_path, Dataset):
        if any(option is not None for option in (labels, target, task, smiles_column, id_column)):
            raise ValueError("This dataset is loaded already. Give the options to the load_dataset call that reads it.")
        return name_or_path
    source = read_source(name_or_path, labels, Columns(smiles_column, id_column))
    if target is not None:
        names = [target] if isinstance(target, str) else target
        source.target_names = list(dict.fromkeys(require_column(list(source.columns), name) for name in names))
    if task is not None:
        source.tasks = dict.fromkeys(source.columns, checked_choice("task", task, TASKS))
    return Dataset(source)


def read_source(data: Any, labels: Any, columns: Columns) -> Source:
    if labels is not None and isinstance(data, str | os.PathLike | pd.DataFrame):
        raise ValueError("labels is for lists of graphs or SMILES. For a file or table, name a column with target.")
    if isinstance(data, str | os.PathLike):
        source = _read_path(os.fspath(data), columns)
    elif isinstance(data, pd.DataFrame):
        source = from_table(data, "table", columns)
    else:
        source = read_objects(data, labels, str(getattr(data, "name", None) or "graphs"))
    if not len(source.columns):
        raise ValueError(f"{source.name} holds no graphs.")
    if source.problems:
        first, reason = next(iter(source.problems.items()))
        warnings.warn(
            f"{source.name}: {list_rows(list(source.problems))} could not be read. In row {first}, {reason}.",
            stacklevel=3,
        )
    return source


def list_rows(rows: Sequence[int]) -> str:
    listed = ", ".join(map(str, rows[:_LISTED_ROWS])) + (", ..." if len(rows) > _LISTED_ROWS else "")
    return f"{len(rows)} row(s) ({listed}; the first row of data is 0)"


def _read_path(text: str, columns: Columns) -> Source:
    path = Path(text).expanduser()
    if not text or not path.exists():
        if text == _cliques.NAME:
            return _cliques.make_cliques()
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", text):
            raise FileNotFoundError(f"There is no file or folder {text!r}. Check the path.")
        path = fetch_tu(text)
    suffix = path.suffix.lower()
    if path.is_dir() or suffix == ".zip":
        return _read_collection(path)
    if path.name.lower().endswith(EDGE_FILE_SUFFIX) and any(path.parent.glob("*_graph_indicator.txt")):
        return read_tu(path.parent, list_files(path.parent), PurePosixPath(path.name))
    if suffix == ".bin":
        return read_dgl_file(path)
    if suffix not in (".csv", ".tsv", ".txt", ".smi"):
        raise ValueError(
            f"{path} is of no format that dglpool reads. Give a TU zip or folder, or a .csv, .tsv, "
            ".txt or .bin file; save a workbook as CSV."
        )
    if not (content := path.read_bytes()):
        raise ValueError(f"{path} is empty. Export it again.")
    if suffix == ".txt" and re.match(rb"(\xef\xbb\xbf)?\s*\d+\s", content):
        return read_adjacency_list(content, path.name)
    return read_smiles_table(content, path.name, columns)


def _read_collection(path: Path) -> Source:
    files = list_files(path)
    edge_files = [name for name in files if name.name.lower().endswith(EDGE_FILE_SUFFIX)]
    if len(edge_files) > 1:
        raise ValueError(
            f"{path} holds several TU datasets: {', '.join(map(str, edge_files[:5]))}. Give the folder of one."
        )
    if edge_files:
        return read_tu(path, files, edge_files[0])
    for name, read in files.items():
        if name.stem == path.resolve().stem:
            return read_adjacency_list(read(), name.name)
    raise ValueError(
        f"{path} holds neither NAME_A.txt, a TU dataset's edges, nor {path.resolve().stem}.txt, an adjacency list."
    )
