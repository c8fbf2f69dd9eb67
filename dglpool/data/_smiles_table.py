"""A table of SMILES, as a spreadsheet saves it."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import pandas as pd

from dglpool.data._dataset import Source
from dglpool.data._molecules import read_molecules
from dglpool.data._targets import find_column, plain_name, require_column
from dglpool.data._text_tables import decode

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 50
_SMILES_NAMES = ("smiles", "canonical smiles", "isomeric smiles", "smi", "mol", "structure")
_ID_NAMES = ("id", "mol id", "molecule id", "compound id", "name", "compound", "molecule", "cid", "num", "no", "index")
_TARGET_NAMES = ("label", "target", "class", "y")


class Columns(NamedTuple):
    """What the user named, and what a saved model remembers. The second is used only where the table has it."""

    smiles: str | None = None
    id: str | None = None
    remembered_smiles: str | None = None
    remembered_id: str | None = None


def read_smiles_table(content: bytes, name: str, named: Columns) -> Source:
    smiles_names = [named.smiles] if named.smiles else [*filter(None, [named.remembered_smiles]), *_SMILES_NAMES]
    table = _read_table(decode(content, name), name, smiles_names)
    return from_table(table, name.rpartition(".")[0] or name, named)


def from_table(table: pd.DataFrame, name: str, named: Columns) -> Source:
    table = table.rename(columns=str).reset_index(drop=True)
    names = list(table.columns)
    smiles_name = _choose(names, named.smiles, [named.remembered_smiles, *_SMILES_NAMES]) or require_column(
        names, "smiles"
    )
    others = [column for column in names if column != smiles_name]
    id_name = _choose(others, named.id, [named.remembered_id, *_ID_NAMES])
    candidates = [
        column for column in others if column != id_name and plain_name(column) not in (*_ID_NAMES, *_SMILES_NAMES)
    ]
    target = candidates[0] if len(candidates) == 1 else _choose(candidates, None, _TARGET_NAMES)
    smiles = table[smiles_name].fillna("").astype(str).str.strip()
    graphs, canonical, problems = read_molecules(smiles)
    return Source(
        name,
        graphs,
        table[others],
        [target] if target else [],
        {},
        problems,
        table[id_name] if id_name else None,
        smiles,
        canonical,
    )


def _choose(names: Sequence[str], named: str | None, guesses: Sequence[str | None]) -> str | None:
    if named:
        return require_column(names, named)
    return next(filter(None, (find_column(names, guess) for guess in guesses if guess)), None)


def _rows(text: str, name: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, with the line that each starts on."""
    reader, line = (
        csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict),
        1,
    )
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ValueError(f"{name}, line {line}: {error}. Check the quotation marks from there on.") from None


def _find_header(text: str, name: str, smiles_names: Sequence[str]) -> tuple[str, int, list[str]]:
    """The first row that names the SMILES column is the header, and the delimiter that finds it is the table's."""
    wanted = set(map(plain_name, smiles_names))
    found = [
        (delimiter, line, cells)
        for delimiter in _DELIMITERS
        for line, cells in islice(_rows(text, name, delimiter, False), _TITLE_ROWS)
        if wanted.intersection(map(plain_name, cells))
    ]
    if not found:
        first = next((line for line in text.splitlines() if line.strip()), "")
        raise ValueError(
            f"{name} has no column {smiles_names[0]!r}; it starts with {first[:100]!r}. "
            "Name the SMILES column with --smiles-column."
        )
    return max(found, key=lambda header: (len(header[2]) > 1, -header[1], len(header[2])))


def _read_table(text: str, name: str, smiles_names: Sequence[str]) -> pd.DataFrame:
    delimiter, header_line, header = _find_header(text, name, smiles_names)
    if repeated := [column for column, count in Counter(filter(None, header)).items() if count > 1]:
        raise ValueError(f"{name}, line {header_line}: two columns are named {repeated[0]!r}. Rename one.")
    width, rows = max(i for i, column in enumerate(header) if column) + 1, []
    for line, cells in _rows(text, name, delimiter, True):
        if line <= header_line or cells == header:
            continue
        if any(cells[width:]):
            raise ValueError(
                f"{name}, line {line}: there are more values than the header's {width} columns. "
                f"Put quotes around a value that holds {delimiter!r}."
            )
        rows.append(cells[:width] + [""] * (width - len(cells)))
    return pd.DataFrame(rows, columns=header[:width], dtype=object).drop(columns="", errors="ignore")
