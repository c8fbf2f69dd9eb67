"""python -m benchmarks.scale: time and peak memory at one and ten times a usual size, each in a process of its own."""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import dgl
import numpy as np
import pandas as pd
import pyarrow as pa
import torch
from pyarrow import csv

import dglpool
from benchmarks import machine
from benchmarks.memory import status_megabytes
from benchmarks.speed.workloads import look_alike


def write_graphs(folder: Path, count: int) -> None:
    """Copies of a thousand graphs like NCI1's, in the TU format."""
    batch, random = dgl.batch(look_alike("NCI1", min(count, 1000))), np.random.default_rng(0)
    copies, nodes = count // batch.batch_size, batch.num_nodes()
    shifts = 1 + nodes * np.arange(copies)[:, None]
    files = {
        "A": [(ends.numpy() + shifts).ravel() for ends in batch.edges()],
        "graph_indicator": [np.arange(1, count + 1).repeat(np.tile(batch.batch_num_nodes().numpy(), copies))],
        "node_labels": [random.integers(37, size=nodes * copies)],
        "graph_labels": [random.integers(2, size=count)],
    }
    for part, columns in files.items():
        table = pa.table(columns, names=list(map(str, range(len(columns)))))
        csv.write_csv(table, folder / f"MANY_{part}.txt", csv.WriteOptions(include_header=False))


def load_and_train(folder: Path, _: int) -> None:
    dglpool.fit(folder, epochs=1, progress=False)


def convolve(_: Path, nodes: int) -> None:
    graph = dgl.graph(tuple(torch.randint(nodes, (2, 10 * nodes))), num_nodes=nodes)
    dglpool.nn.SubGattConv(32, 32)(graph, torch.randn(nodes, 32, requires_grad=True)).sum().backward()


def _measure(work: Callable[[Path, int], None], folder: Path, size: int) -> dict[str, float]:
    started = time.perf_counter()
    work(folder, size)
    return {"seconds": round(time.perf_counter() - started, 1), "peak_mb": round(status_megabytes("VmHWM"))}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scale")
    parser.add_argument("--tiny", action="store_true", help="a two-hundredth of the usual size, to see that all runs")
    parser.add_argument("--out", type=Path, help="a CSV file to write")
    args, rows = parser.parse_args(), []
    for name, work, usual in (
        ("graphs loaded and trained on for an epoch", load_and_train, 40_000),
        ("nodes through SubGattConv and back", convolve, 100_000),
    ):
        for size in [usual // 200] if args.tiny else [usual, 10 * usual]:
            with (
                tempfile.TemporaryDirectory() as folder,
                ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
            ):
                if work is load_and_train:
                    write_graphs(Path(folder), size)
                rows.append({"work": name, "size": size, **pool.submit(_measure, work, Path(folder), size).result()})
            print(*rows[-1].values(), sep="\t", flush=True)
    if args.out:
        pd.DataFrame(rows).assign(**machine.describe(torch.device("cpu"))).to_csv(args.out, index=False)


if __name__ == "__main__":
    main()
