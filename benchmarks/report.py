"""python -m benchmarks.report: rewrites the docs' tables and charts from the result files."""

import re
from pathlib import Path

import pandas as pd

from benchmarks import DOCS, RESULTS
from benchmarks.accuracy import report as accuracy
from benchmarks.speed import report as speed

_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def scale() -> pd.DataFrame:
    table = pd.read_csv(RESULTS / "scale.csv")
    work = [f"{size:,} {work}" for size, work in zip(table["size"], table["work"], strict=True)]
    return pd.DataFrame({"Work": work, "Seconds": table["seconds"], "Peak MB": table["peak_mb"]})


TABLES = {"scale": scale, **accuracy.TABLES, **speed.TABLES}


def markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.astype(object).fillna("-").to_numpy()]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def refreshed(page: Path) -> str:
    return _TABLE.sub(
        lambda found: found[1] + markdown(TABLES[found[2]]()) + found[3], page.read_text(encoding="utf-8")
    )


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(refreshed(page), encoding="utf-8")
    speed.draw()
    accuracy.draw()
