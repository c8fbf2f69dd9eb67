"""One function for each command. Each imports what it needs, so that ``doctor`` runs when DGL does not import."""

from argparse import Namespace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import dglpool
from dglpool._atomic import write_atomically
from dglpool.cli import _text

_SETTINGS = (
    "preset",
    "epochs",
    "batch_size",
    "lr",
    "weight_decay",
    "features",
    "metric",
    "patience",
    "class_weights",
    "max_batch_nodes",
    "split",
    "split_seed",
    "seed",
)


class Report(NamedTuple):
    data: dict[str, Any]
    text: str
    status: int = 0


def train(args: Namespace) -> Report:
    from dglpool.training._ranks import Ranks, torchrun_group

    settings = _settings(args)
    with torchrun_group(args.device):
        dataset = _dataset(args)
        out = Ranks.current().gather(_out(args))[0]
        model = dglpool.fit(
            dataset,
            args.model,
            valid=args.valid,
            test=args.test,
            device=args.device,
            out=out,
            resume=args.resume,
            overwrite=args.overwrite,
            **settings,
        )
    return Report({**model.metrics, "out": out}, _text.trained(model.metrics, out))


def cv(args: Namespace) -> Report:
    settings, out = _settings(args), _out(args, "-cv")
    summary = dglpool.cross_validate(
        _dataset(args),
        args.model,
        protocol=args.protocol,
        folds=args.folds,
        splits=args.splits,
        jobs=args.jobs,
        device=args.device,
        out=out,
        overwrite=args.overwrite,
        **settings,
    )
    return Report({**summary, "out": out}, _text.cross_validated(summary, out))


def predict(args: Namespace) -> Report:
    from dglpool.training._tables import csv_bytes, json_records

    model, dataset = _model_and_data(args)
    table = model.predict(dataset, embeddings=args.embeddings)
    failed = int((table["error"] != "").sum())
    data = {"num_rows": len(table), "num_failed": failed, "output": args.output}
    if args.output is None:
        return Report({**data, "predictions": json_records(table)}, csv_bytes(table).decode().removesuffix("\n"))
    write_atomically(Path(args.output), csv_bytes(table))
    return Report(
        data,
        f"Wrote {len(table)} rows to {args.output}." + (f" {failed} failed: see the error column." if failed else ""),
    )


def explain(args: Namespace) -> Report:
    model, dataset = _model_and_data(args)
    explanation = model.explain(dataset, args.graph)
    if args.output is not None:
        dglpool.viz.draw_explanation(explanation, args.output)
    data = {**explanation.to_dict(), "output": args.output}
    return Report(data, _text.explained(data))


def info(args: Namespace) -> Report:
    from dglpool.data._describe import describe

    facts = describe(_dataset(args))
    return Report(facts, _text.described(facts))


def doctor(args: Namespace) -> Report:
    from dglpool._doctor import examine

    findings = examine()
    return Report(findings, _text.examined(findings), status=0 if findings["ok"] else 1)


def _dataset(args: Namespace) -> Any:
    return dglpool.load_dataset(
        args.data, target=args.target, task=args.task, smiles_column=args.smiles_column, id_column=args.id_column
    )


def _model_and_data(args: Namespace) -> tuple[Any, Any]:
    if (
        args.output
        and Path(args.output).exists()
        and Path(args.data).exists()
        and Path(args.output).samefile(args.data)
    ):
        raise ValueError(f"--output is the input file, {args.data}. Choose another name, so that the data is not lost.")
    model = dglpool.load_model(args.folder, device=args.device)
    return model, model._load(args.data, args.smiles_column, args.id_column)


def _settings(args: Namespace) -> dict[str, Any]:
    """Checked here as well, so that a typing error is reported before a long load."""
    from dglpool.training._settings import check_options, resolve_settings

    flags = {
        name: getattr(args, name)
        for name in ("hidden", "levels", "ratio", "dropout")
        if getattr(args, name) is not None
    }
    options, settings = {**dict(args.set), **flags}, {name: getattr(args, name) for name in _SETTINGS}
    check_options(args.model, options)
    resolve_settings(args.model, args.preset, {**settings, **options})
    return {**settings, **options}


def _out(args: Namespace, suffix: str = "") -> str:
    if args.out is not None:
        return args.out
    if args.resume:
        raise ValueError("--resume needs --out, the folder of the run to continue.")
    folders = (Path("runs", f"{Path(args.data).resolve().stem}-{args.model}{suffix}-{number}") for number in count(1))
    return str(next(folder for folder in folders if not folder.exists()))
