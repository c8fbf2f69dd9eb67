"""The tables of docs/accuracy.md."""

import json
from functools import partial
from typing import Any

import pandas as pd

from benchmarks import IMAGES, RESULTS
from benchmarks.accuracy import experiments, tuning
from benchmarks.accuracy.published import PUBLISHED
from dglpool import viz


def _runs(table: str) -> pd.DataFrame:
    """Every planned run, with empty results where it has not been made."""
    planned = pd.DataFrame(experiments.TABLES[table]())
    return planned.merge(pd.read_csv(RESULTS / "cross_validation.csv"), "left", list(planned))


def beside_published(table: str) -> pd.DataFrame:
    runs = _runs(table)
    datasets = list(runs["dataset"].unique())
    rows = {"Epochs": dict(zip(runs["dataset"], runs["command"].str.extract(r"--epochs (\d+)")[0], strict=True))}
    for variant in dict.fromkeys([*runs["variant"], *PUBLISHED[table]]):
        if variant in set(runs["variant"]):
            done = runs[runs["variant"] == variant].dropna(subset="accuracy")
            rows[variant] = {run.dataset: f"{run.accuracy:.1f} ± {run.std:.1f}" for run in done.itertuples()}
        if variant in PUBLISHED[table]:
            rows[f"{variant}, published"] = PUBLISHED[table][variant]
    return pd.DataFrame(rows, datasets, dtype=object).T.reset_index(names="")


def misses() -> pd.DataFrame:
    """Best-epoch runs that fall short of the published figure by more than the tolerance, with other readings."""
    rows = []
    for table in "subgattpool", "attpool", "poolers":
        runs = _runs(table)
        for run in runs[runs["variant"].isin(PUBLISHED[table])].dropna(subset="accuracy").itertuples():
            published = PUBLISHED[table][run.variant][run.dataset]
            if published - run.accuracy > (3 if run.dataset in ("MUTAG", "PTC_MR") else 1.5):
                rows.append({"Data": run.dataset, "Model": run.variant, "Published": published, **_readings(run)})
    return pd.DataFrame(rows)


def gaps() -> pd.DataFrame:
    runs = _runs("gaps").dropna(subset="accuracy").itertuples()
    return pd.DataFrame([{"Data": run.dataset, "Difference": run.variant, **_readings(run)} for run in runs])


def _readings(run: Any) -> dict[str, Any]:
    return {
        "Ours": round(run.accuracy, 1),
        "Best epoch": f"{run.fold_epoch.split()[0]} of {run.epochs:.0f}",
        "First half": round(run.first_half, 1),
        "Own epochs": round(run.own_epochs, 1),
    }


def by_level() -> pd.DataFrame:
    done = _runs("attpool").dropna(subset="level_accuracy")
    return done[["dataset", "variant", "level_accuracy", "accuracy"]].set_axis(
        ["Data", "Model", "Levels", "Together"], axis=1
    )


def held_out() -> pd.DataFrame:
    runs = pd.read_csv(RESULTS / "held_out.csv").groupby(["dataset", "settings"], sort=False)
    rows = [
        {
            "Data": dataset,
            "Flags": " ".join(f"`--{key} {value}`" for key, value in json.loads(settings).items()).replace("` `", " "),
            "Accuracy": f"{seeds['accuracy'].mean():.3f}",
            "ROC-AUC": f"{seeds['roc_auc'].mean():.3f}",
            "Seconds an epoch": f"{seeds['seconds_per_epoch'].median():.1f}",
        }
        for (dataset, settings), seeds in runs
    ]
    return pd.DataFrame(rows)


def cliques() -> pd.DataFrame:
    seeds = pd.read_csv(RESULTS / "cliques.csv").groupby("chords")[["accuracy", "clique_on_top"]]
    cells = seeds.agg(lambda values: f"{values.mean():.2f} ± {values.std():.2f}").reset_index()
    return cells.set_axis(["Chords", "Test accuracy", "Clique on top"], axis=1)


def near_ties() -> pd.DataFrame:
    table = pd.read_csv(RESULTS / "near_ties.csv", dtype=str).drop(columns="dataset")
    return table.set_axis(["Model", "Preset", "Graphs", "Changed by over 0.0001", "Largest change"], axis=1)


def candidates() -> pd.DataFrame:
    """On the datasets where every candidate has been tried."""
    count, rows = sum(len(changes) for _, changes in tuning.CANDIDATES.values()), []
    trials = pd.read_csv(RESULTS / "tuning.csv").groupby("dataset").filter(lambda rows: len(rows) == count)
    for model, (base, changes) in tuning.CANDIDATES.items():
        for change in changes:
            own = trials[(trials["model"] == model) & (trials["settings"] == json.dumps({**base, **change}))]
            scores = own.set_index("dataset")["valid_accuracy"].reindex(sorted(trials["dataset"].unique()))
            name = ", ".join(f"{key}={value}" for key, value in change.items()) or "none"
            rows.append(
                {"Model": model, "Change": name, **scores.round(1), "Mean": round(scores.mean(skipna=False), 1)}
            )
    return pd.DataFrame(rows)


TABLES = {
    **{table: partial(beside_published, table) for table in PUBLISHED},
    **{table.__name__: table for table in (misses, gaps, by_level, held_out, cliques, near_ties, candidates)},
}


def draw() -> None:
    scores: dict[str, dict[str, tuple[float, float]]] = {}
    for run in _runs("sensitivity").dropna(subset="accuracy").itertuples():
        option, _, value = run.variant.partition("=")
        scores.setdefault(option, {})[value] = run.accuracy, run.std
    if scores:
        viz.draw_sensitivity(scores, IMAGES / "sensitivity.png")
