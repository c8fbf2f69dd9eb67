"""python -m benchmarks.speed [NAME ...]"""

import argparse
import importlib
import warnings
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
import torch

from benchmarks import machine
from benchmarks.speed.contest import CASE, hold
from benchmarks.speed.workloads import Setup

# Each benchmark's module. Those that need PyTorch Geometric are imported only when they run.
BENCHMARKS = {
    "softmax": "ops",
    "topk": "ops",
    "sampling": "ops",
    "subgattconv": "subgatt",
    "attpool": "attpool",
    "subgattpool": "subgatt",
    "poolers": "poolers",
    "epoch": "epoch",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description="Times dglpool beside its peers.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--data", type=Path, help="a folder with tu/NAME.zip (default: seeded look-alikes)")
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--threads", type=int, nargs="+", default=sorted({1, torch.get_num_threads()}))
    parser.add_argument("--dtype", nargs="+", choices=("float32", "bfloat16"), default=["float32", "bfloat16"])
    parser.add_argument("--seconds", type=float, default=0.5, help="the least time for each contest")
    parser.add_argument("--only", default="", metavar="TEXT", help="contests whose title holds this")
    parser.add_argument("--tiny", action="store_true", help="one round on a dozen graphs, to see that all runs")
    parser.add_argument("--out", type=Path, help="a folder for NAME.csv")
    args = parser.parse_args()
    if unknown := set(args.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {unknown.pop()!r}")
    return args


def run(name: str, args: argparse.Namespace) -> list[dict[str, Any]]:
    contests, rows = getattr(importlib.import_module(f"benchmarks.speed.{BENCHMARKS[name]}"), name), []
    for dtype, threads in product(args.dtype, args.threads):
        if dtype != "float32" and threads != args.threads[-1]:
            continue
        torch.set_num_threads(threads)
        torch.manual_seed(0)
        for contest in contests(Setup(args.device, getattr(torch, dtype), args.data, args.tiny)):
            case = {
                "work": contest.work,
                "data": contest.data,
                "graphs": len(contest.batches[0].sizes),
                "batches": "fresh" if contest.fresh else "cached",
                "dtype": dtype,
                "threads": threads,
            }
            title = " ".join(map(str, case.values()))
            if args.only not in title:
                continue
            results = hold(contest, 0 if args.tiny else args.seconds)
            ours = results[0]["microseconds"]
            ratios = ", ".join(f"{each['contender']} {each['microseconds'] / ours:.2f}x" for each in results[1:])
            print(f"{title}: {ours:,.0f} us; {ratios}", flush=True)
            rows += [
                {**case, "target": contest.target, **result, **machine.describe(args.device)} for result in results
            ]
    return rows


def save(table: pd.DataFrame, path: Path) -> None:
    """Replaces the file's rows for these contests, and keeps its others."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():
        table = pd.concat([pd.read_csv(path), table]).drop_duplicates([*CASE, "contender"], keep="last")
    table.to_csv(path, index=False)


def main() -> None:
    args = parse_arguments()
    warnings.simplefilter("ignore")
    for name in args.names or BENCHMARKS:
        rows = run(name, args)
        if args.out is not None and rows:
            save(pd.DataFrame(rows), args.out / f"{name}.csv")


if __name__ == "__main__":
    main()
