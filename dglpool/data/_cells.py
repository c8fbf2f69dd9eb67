"""A column of cells as people type them, to numbers or to text labels."""

import unicodedata

import numpy as np
import pandas as pd

_MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "?", "-"]
_DECIMAL_COMMA = r"[+-]?\d+,\d+(?:[eE][+-]?\d+)?"
_THOUSANDS = r"[+-]?[1-9]\d{0,2},\d{3}"


def tidy(column: pd.Series) -> pd.Series:
    """Floats if every cell is a number and otherwise text, with NaN for what is missing."""
    if pd.api.types.is_numeric_dtype(column):
        return _finite(column.astype(np.float64))
    text = column.map(str, na_action="ignore").astype("string").str.strip()
    text = text.mask(text.str.lower().isin(_MISSING))
    digits = text.str.replace("\N{MINUS SIGN}", "-")
    commas = digits[digits.str.fullmatch(_DECIMAL_COMMA, na=False)]
    if len(commas):
        if commas.str.fullmatch(_THOUSANDS).all() or digits.str.contains(".", regex=False).any():
            raise ValueError(
                f"{describe_cell(text, commas.index[0])}, where the comma may mark decimals or thousands. "
                "Write it as 1234.5."
            )
        digits = digits.str.replace(",", ".")
    numbers = as_numbers(digits)
    if (numbers.isna() == text.isna()).all():
        return _finite(numbers)
    # "Active" and "active" are one label, spelt as most of its rows spell it.
    spellings = text.value_counts().sort_index(ascending=False).sort_values(kind="stable").index
    commonest = {folded(spelling): spelling for spelling in spellings}
    return text.map({spelling: commonest[folded(spelling)] for spelling in spellings}).astype(object)


def folded(label: str) -> str:
    """Without what typing varies: letter case, the form of accents, letter width and a closing full stop."""
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".\0")


def as_numbers(column: pd.Series) -> pd.Series:
    return pd.to_numeric(column.astype(object).where(column.notna(), np.nan), errors="coerce").astype(np.float64)


def describe_cell(column: pd.Series, row: int) -> str:
    return f"Column {column.name!r} holds {str(column.loc[[row]].iloc[0])[:40]!r} in row {row}"


def _finite(numbers: pd.Series) -> pd.Series:
    if (huge := numbers.abs() > np.finfo(np.float32).max).any():
        raise ValueError(
            f"{describe_cell(numbers, huge.idxmax())}, which is too large. Empty the cell or rescale the column."
        )
    return numbers
