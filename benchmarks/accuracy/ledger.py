"""A CSV file of finished runs, so that none is repeated."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False) if path.exists() else pd.DataFrame()


def complete(path: Path, runs: Iterable[dict[str, Any]], measure: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """Measures each run that the file lacks, and appends it at once."""
    for run in runs:
        if any(run.items() <= done.items() for done in read(path).to_dict("records")):
            continue
        row = {**run, **measure(run)}
        pd.DataFrame([row]).to_csv(path, mode="a", header=not path.exists(), index=False)
        print(*row.values(), sep="\t", flush=True)
