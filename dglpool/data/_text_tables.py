"""Tables of numbers without a header, as the TU format has them."""

import io
import math
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyarrow import csv

_DELIMITERS = (";", "\t", ",", " ")
_BLANKS = " \t\r\n,;"


def decode(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"{name}, line {line}: this is not UTF-8 text. Save the file with the UTF-8 encoding."
        ) from None


def read_numbers(content: bytes, name: str, dtype: type[np.number], width: int | None = None) -> list[np.ndarray]:
    """The columns. Blank lines are passed over."""
    _, first = next(_filled_lines(content), (0, ""))
    if not first:
        return [np.empty(0, dtype) for _ in range(width or 1)]
    delimiter = next((mark for mark in _DELIMITERS if mark in first.strip()), ",")
    names = [str(i) for i in range(width or len(first.strip().split(delimiter)))]
    try:
        table = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(column_names=names, use_threads=False),
            csv.ParseOptions(
                delimiter=delimiter, invalid_row_handler=lambda row: "error" if row.text.strip(_BLANKS) else "skip"
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.from_numpy_dtype(dtype)), null_values=[""]),
        )
        if any(column.null_count for column in table.columns):
            table = table.filter(np.logical_or.reduce([column.is_valid().to_numpy() for column in table.columns]))
        columns = [column.to_numpy() for column in table.columns]
        if all(np.isfinite(column).all() for column in columns):
            return columns
        cause = "a value is missing or too large"
    except pa.ArrowException as error:
        cause = str(error)[:200]
    raise ValueError(_first_fault(content, name, delimiter, len(names), dtype) or f"{name} cannot be read: {cause}.")


def line_of(content: bytes, row: int) -> int:
    """The line number of a row that ``read_numbers`` gave."""
    return next((line for i, (line, _) in enumerate(_filled_lines(content)) if i == row), row + 1)


def _filled_lines(content: bytes) -> Iterator[tuple[int, str]]:
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors="replace")
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip(_BLANKS))


def _first_fault(content: bytes, name: str, delimiter: str, width: int, dtype: type[np.number]) -> str | None:
    decode(content, name)
    whole = np.issubdtype(dtype, np.integer)
    largest = float(np.iinfo(dtype).max if whole else np.finfo(dtype).max)  # type: ignore[type-var]
    for number, line in _filled_lines(content):
        cells = [cell.strip().strip('"') for cell in line.strip("\r\n").split(delimiter)]
        if len(cells) != width:
            return (
                f"{name}, line {number}: expected {width} value(s), but found {len(cells)}: {line.strip()[:60]!r}. "
                "Correct or remove the line."
            )
        for cell in cells:
            value = (
                float(cell)
                if re.fullmatch(r"-?[0-9]+" if whole else r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?", cell)
                else math.nan
            )
            if not abs(value) <= largest:
                kind = "a whole number" if whole else "a number"
                return (
                    f"{name}, line {number}: {cell[:40]!r} is not {kind} up to {largest:.3g}. "
                    "The file must hold numbers only, with no title or header."
                )
    return None
