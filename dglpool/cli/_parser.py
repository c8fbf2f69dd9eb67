"""The command's arguments. It imports nothing heavy, so that ``--help`` answers at once."""

import argparse
import json
from typing import Any

from dglpool import __version__
from dglpool._presets import DEFAULT_MODEL, METRICS, MODELS, PRESETS

_DATA_HELP = "a TU zip, folder or name, a table of SMILES, an adjacency list, or a DGL .bin file"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "dglpool", description="Classify graphs with hierarchical pooling.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"dglpool {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.add_argument("--json", action="store_true", help="print one JSON object on standard output")
        return command

    train = add("train", "Train a model, score it on held-out graphs and save it.")
    train.add_argument(
        "data", nargs="?", default="cliques", metavar="DATA", help=f"{_DATA_HELP} (default: the built-in cliques)"
    )
    _add_training(train)
    train.add_argument("--valid", metavar="DATA", help="your own validation data (default: a tenth of DATA)")
    train.add_argument("--test", metavar="DATA", help="your own test data (default: a tenth of DATA)")

    cv = add("cv", "Cross-validate a model. Folds that are already in --out are not repeated.")
    cv.add_argument("data", metavar="DATA", help=_DATA_HELP)
    _add_training(cv)
    cv.add_argument(
        "--protocol",
        choices=("fair", "best-epoch"),
        default="fair",
        help="best-epoch chooses on the test folds, so it flatters (default: fair)",
    )
    cv.add_argument("--folds", type=int, default=10, metavar="N", help="stratified folds (default: 10)")
    cv.add_argument("--splits", metavar="FILE", help="read the folds from this file or 10fold_idx folder")
    cv.add_argument("--jobs", type=int, default=1, metavar="N", help="folds to train at once")

    predict = add("predict", "Write a prediction for each row of the data.")
    _add_saved_model(predict, "FILE.csv", "where to write them (default: standard output)")
    predict.add_argument("--embeddings", action="store_true", help="add each graph's embedding")

    explain = add("explain", "Show what a model attended to in one graph.")
    _add_saved_model(explain, "FILE.png", "a picture to draw, .png or .svg")
    explain.add_argument("--graph", type=int, default=0, metavar="I", help="the graph's row, counted from 0")

    info = add("info", "Describe a dataset.")
    info.add_argument("data", metavar="DATA", help=_DATA_HELP)
    _add_columns(info)

    add("doctor", "Check the installation and say how to mend it.")
    return parser


def _add_columns(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("tables")
    group.add_argument(
        "--target", action="append", metavar="COLUMN", help="the column to predict; repeat it for several"
    )
    group.add_argument("--task", choices=("classification", "regression"), help="default: from the target's values")
    group.add_argument("--smiles-column", metavar="COLUMN", help="default: the one named smiles")
    group.add_argument("--id-column", metavar="COLUMN", help="copied into predictions (default: one named id or name)")


def _add_device(command: argparse.ArgumentParser) -> None:
    command.add_argument("--device", default="cpu", metavar="D", help="cpu (default), cuda or cuda:N")


def _add_saved_model(command: argparse.ArgumentParser, output: str, output_help: str) -> None:
    command.add_argument("folder", metavar="DIR", help="the folder that train wrote")
    command.add_argument("data", metavar="DATA", help=_DATA_HELP)
    command.add_argument("-o", "--output", metavar=output, help=output_help)
    _add_device(command)
    _add_columns(command)


def _add_training(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--model",
        choices=MODELS,
        default=DEFAULT_MODEL,
        metavar="NAME",
        help=f"{', '.join(MODELS)} (default: {DEFAULT_MODEL})",
    )
    command.add_argument(
        "--preset", choices=PRESETS, default="tuned", help="network, features and optimiser (default: tuned)"
    )
    command.add_argument("--out", metavar="DIR", help="the run's folder (default: a new one under runs/)")
    command.add_argument("--resume", action="store_true", help="continue the run in --out")
    command.add_argument("--overwrite", action="store_true", help="replace the run in --out")
    command.add_argument(
        "--seed", type=int, default=0, metavar="N", help="for weights, batches and subtrees (default: 0)"
    )
    command.add_argument(
        "--split", choices=("random", "scaffold"), default="random", help="default: random, stratified"
    )
    command.add_argument("--split-seed", type=int, default=0, metavar="N", help="for the split or folds (default: 0)")
    _add_device(command)
    group = command.add_argument_group("overrides of the preset")
    for flag, kind, summary in (
        ("--epochs", int, "passes over the training part"),
        ("--batch-size", int, "graphs in a step"),
        ("--max-batch-nodes", int, "close a batch early rather than exceed this many nodes"),
        ("--lr", float, "Adam's learning rate"),
        ("--weight-decay", float, "Adam's weight decay"),
        ("--patience", int, "stop after this many epochs without a better validation score"),
        ("--hidden", int, "the network's width"),
        ("--levels", int, "levels, the input graph included"),
        ("--ratio", float, "each level's size, as a share of the one before"),
        ("--dropout", float, "dropout rate"),
    ):
        group.add_argument(flag, type=kind, metavar="N" if kind is int else "X", help=summary)
    group.add_argument(
        "--set",
        type=_key_value,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="any other option of the network",
    )
    group.add_argument("--features", metavar="KINDS", help="any of labels,attributes,degree,constant")
    group.add_argument("--metric", choices=METRICS, help="what picks the best epoch (default: accuracy or rmse)")
    group.add_argument("--class-weights", action="store_true", help="weight classes inversely to their size")
    _add_columns(command)


def _key_value(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, as in readout=sum, but got {text!r}")
    key = key.strip().replace("-", "_")
    try:
        return key, json.loads(value.lower().replace("none", "null"))
    except ValueError:
        return key, value
