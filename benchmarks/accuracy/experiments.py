"""Every cross-validation that docs/accuracy.md reports, as the `dglpool cv` command that runs it."""

from collections.abc import Iterator

# The papers' 300 and 500 epochs where ten hours of two cores allow. All models of a table get the same on a dataset.
SUBGATTPOOL_EPOCHS = {
    "MUTAG": 300,
    "PTC_MR": 100,
    "IMDB-BINARY": 30,
    "IMDB-MULTI": 30,
    "NCI1": 30,
    "NCI109": 20,
    "PROTEINS": 10,
}
ATTPOOL_EPOCHS = {"PROTEINS": 100, "NCI1": 100, "DD": 50, "COLLAB": 40, "REDDIT-BINARY": 10}
POOLER_EPOCHS = 20
FAIR_EPOCHS = {
    "PROTEINS": 50,
    "IMDB-BINARY": 50,
    "IMDB-MULTI": 50,
    "NCI1": 50,
    "DD": 30,
    "COLLAB": 20,
    "REDDIT-BINARY": 20,
}
SENSITIVITY = {
    "max_size": (2, 3, 4, 5),
    "num_samples": (4, 8, 12, 16),
    "hidden": (32, 64, 128),
    "subgatt_layers": (1, 2, 3),
}
_SENSITIVITY_EPOCHS = 50

# What the AttPool authors' program changes from one dataset to another.
_THREE_LEVELS = "--levels 3"
_POOLING_FLAGS = {
    "PROTEINS": f"{_THREE_LEVELS} --set activation=leaky_relu",
    "DD": _THREE_LEVELS,
    "REDDIT-BINARY": "--set local_scale=diagonal --set normalize_output=true",
}

Run = dict[str, str]


def _run(table: str, variant: str, dataset: str, flags: str, file: str | None = None) -> Run:
    file = file or f"tu/{dataset}.zip"
    command = " ".join(f"dglpool cv DATA/{file} {flags}".split())
    return {"table": table, "variant": variant, "dataset": dataset, "command": command}


def _as_published(dataset: str, model: str, epochs: int) -> str:
    splits = "" if dataset in ("MUTAG", "PTC_MR") else f"--splits DATA/folds/{dataset}.json"
    return f"--model {model} --preset authors --protocol best-epoch --epochs {epochs} {splits}"


def subgattpool() -> Iterator[Run]:
    for dataset, epochs in SUBGATTPOOL_EPOCHS.items():
        flags = _as_published(dataset, "subgattpool", epochs)
        yield _run("subgattpool", "SubGattPool", dataset, flags)
        if dataset.startswith(("MUTAG", "PTC", "IMDB")):
            yield _run("subgattpool", "with chords", dataset, f"{flags} --set chords=true")


def sensitivity() -> Iterator[Run]:
    flags = _as_published("MUTAG", "subgattpool", _SENSITIVITY_EPOCHS)
    for option, values in SENSITIVITY.items():
        for value in values:
            yield _run("sensitivity", f"{option}={value}", "MUTAG", f"{flags} --set {option}={value}")


def attpool() -> Iterator[Run]:
    for dataset, epochs in ATTPOOL_EPOCHS.items():
        for model in "gcn", "attpool-global", "attpool-local":
            extra = "" if model == "gcn" else _POOLING_FLAGS.get(dataset, "")
            yield _run("attpool", model, dataset, f"{_as_published(dataset, model, epochs)} {extra}")


def poolers() -> Iterator[Run]:
    for model in "topk", "diffpool", "attpool-global", "attpool-local":
        flags = _as_published("NCI1", model, POOLER_EPOCHS)
        yield _run("poolers", model, "NCI1", flags)
        yield _run("poolers", f"{model}, one classifier", "NCI1", f"{flags} --set classify_levels=false")


def fair() -> Iterator[Run]:
    for dataset, epochs in FAIR_EPOCHS.items():
        for model in "gin", "attpool-local", "subgattpool":
            flags = f"--model {model} --epochs {epochs} --splits DATA/splits/{dataset}_splits.json"
            yield _run("fair", model, dataset, flags)


def gaps() -> Iterator[Run]:
    """Runs that missed a published figure, each again with one difference."""
    epochs = SUBGATTPOOL_EPOCHS["PTC_MR"]
    flags = _as_published("PTC_MR", "subgattpool", epochs)
    for variant, changed in {
        "the authors' 300 full-batch steps": f"{_as_published('PTC_MR', 'subgattpool', 300)} --batch-size 344",
        "other folds": f"{flags} --split-seed 1",
        "the `paper` preset": flags.replace("--preset authors", "--preset paper"),
        "our GIN": f"--model gin --protocol best-epoch --epochs {epochs}",
    }.items():
        yield _run("gaps", variant, "PTC_MR", changed)
    yield _run("gaps", "hydrogens kept", "PTC_MR", flags, "adjlist/PTC/PTC.txt")
    unsplit = _as_published("IMDB-BINARY", "subgattpool", SUBGATTPOOL_EPOCHS["IMDB-BINARY"]).partition("--splits")[0]
    yield _run("gaps", "stratified folds, as in the authors' program", "IMDB-BINARY", unsplit)
    last_only = f"{_as_published('NCI1', 'topk', POOLER_EPOCHS)} --set classify_levels=false"
    yield _run("gaps", "topk, one classifier, after GIN layers", "NCI1", f"{last_only} --set first_conv=gin")
    yield _run("gaps", "gcn for 100 epochs", "REDDIT-BINARY", _as_published("REDDIT-BINARY", "gcn", 100))
    local = _as_published("REDDIT-BINARY", "attpool-local", ATTPOOL_EPOCHS["REDDIT-BINARY"])
    with_degree = f"{local} {_POOLING_FLAGS['REDDIT-BINARY']} --features degree"
    yield _run("gaps", "attpool-local with degree features", "REDDIT-BINARY", with_degree)
    yield _run("gaps", "attpool-local for the paper's 500 epochs", "NCI1", _as_published("NCI1", "attpool-local", 500))


TABLES = {table.__name__: table for table in (subgattpool, sensitivity, attpool, poolers, fair, gaps)}
