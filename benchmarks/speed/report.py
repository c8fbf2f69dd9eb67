"""The tables and the chart of docs/speed.md."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from benchmarks import IMAGES, RESULTS
from benchmarks.speed.contest import CASE

_DATA = ["NCI1", "COLLAB", "DD", "REDDIT-BINARY"]


def _rows(folder: str = "speed") -> pd.DataFrame:
    return pd.concat(map(pd.read_csv, sorted((RESULTS / folder).glob("*.csv"))), ignore_index=True)


def _ratios(folder: str = "speed") -> pd.DataFrame:
    """Our row of each contest that has a peer, with the fastest peer's time over ours."""
    rows = _rows(folder)
    fastest = rows[rows["role"] == "peer"].sort_values("microseconds").drop_duplicates(CASE)
    table = rows[rows["role"] == "ours"].merge(fastest, on=CASE, suffixes=("", "_peer"))
    table["ratio"] = table["microseconds_peer"] / table["microseconds"]
    size = table["graphs"].astype(str).where(table["graphs"].isin([20, 32]) | (table["graphs"] == 512), "all")
    table["case"] = table["work"] + ", " + size + " graphs" + table["batches"].map({"fresh": ", fresh", "cached": ""})
    return table


def _headline(table: pd.DataFrame) -> pd.DataFrame:
    return table[(table["dtype"] == "float32") & (table["threads"] == 2)]


def _by_data(table: pd.DataFrame, cells: list[str], index: str = "case") -> pd.DataFrame:
    grid = table.assign(cell=cells).pivot(index=index, columns="data", values="cell")
    return grid.reindex(table[index].unique(), columns=[name for name in _DATA if name in grid]).reset_index(
        names="Work"
    )


def ratios(folder: str) -> pd.DataFrame:
    table = _headline(_ratios(folder))
    cells = [
        f"**{ratio:.2f}** of {target:g}" if ratio < target else f"{ratio:.1f}"
        for ratio, target in zip(table["ratio"], table["target"], strict=True)
    ]
    return _by_data(table, cells)


def other_setups() -> pd.DataFrame:
    table = _ratios()
    table["setup"] = table["dtype"] + ", " + table["threads"].astype(str) + " thread(s)"
    table = table[(table["data"] == "NCI1") & (table["batches"] == "cached")]
    grid = table.pivot(index="case", columns="setup", values="ratio").round(1)
    return grid.reindex(table["case"].unique()).dropna(thresh=2).reset_index(names="Work")


def losses() -> pd.DataFrame:
    table = pd.concat([_ratios(), _ratios("speed_pyg_lib")])
    lost = table[table["ratio"] < 1].round({"ratio": 2})[
        ["case", "data", "dtype", "threads", "contender_peer", "ratio"]
    ]
    return lost.set_axis(["Work", "Data", "Type", "Threads", "Faster peer", "Ratio"], axis=1)


def overheads() -> pd.DataFrame:
    """Shares of our time."""
    rows = _headline(_rows()).query("batches == 'cached'")
    ours = rows[rows["role"] == "ours"]
    floors = ours.merge(rows.query("role == 'floor' and contender != 'copy'"), on=CASE, suffixes=("", "_floor"))
    floors["share"] = floors["microseconds_floor"] / floors["microseconds"]
    profiled = ours.dropna(subset="product_share").assign(contender_floor="matrix products")
    table = pd.concat([floors, profiled.assign(share=profiled["product_share"])], ignore_index=True)
    table["case"] = table["work"] + ": " + table["contender_floor"]
    return _by_data(table, [f"{share:.0%}" for share in table["share"]])


def memory() -> pd.DataFrame:
    rows = _headline(_rows()).query("role != 'floor' and data != 'NCI1'").dropna(subset="peak_mb")
    rows["case"] = rows["work"] + ", " + rows["graphs"].astype(str) + " graphs: " + rows["contender"]
    return _by_data(rows, [f"{megabytes:,.0f}" for megabytes in rows["peak_mb"]])


TABLES = {
    "ratios": partial(ratios, "speed"),
    "compiled_peers": partial(ratios, "speed_pyg_lib"),
    "other_setups": other_setups,
    "losses": losses,
    "overheads": overheads,
    "memory": memory,
}


def draw() -> None:
    table = _headline(_ratios()).query("batches == 'cached'")
    cases = {case: row for row, case in enumerate(table["case"].unique())}
    figure = Figure((8, 0.26 * len(cases) + 1), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="times faster than the fastest peer (two CPU threads, float32)")
    for name, marker in zip(_DATA, "os^D", strict=True):
        own = table[table["data"] == name]
        axes.scatter(own["ratio"], own["case"].map(cases), 28, marker=marker, alpha=0.8, label=name)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(cases)), list(cases), fontsize=9)
    axes.set_xticks([1, 2, 5, 10, 20, 50], ["1", "2", "5", "10", "20", "50"])
    axes.set_ylim(len(cases) - 0.3, -0.7)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside upper right", ncols=len(_DATA), frameon=False)
    figure.savefig(IMAGES / "speed.png", dpi=100)
