"""python -m benchmarks.accuracy DATA [NAME ...]"""

import argparse
import warnings
from functools import partial
from pathlib import Path

from benchmarks import RESULTS
from benchmarks.accuracy import cross_validation, experiments, figures, held_out, ledger, near_ties, tuning

NAMES = ("tuning", "held-out", "cliques", "near-ties", *experiments.TABLES, "figures")


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.accuracy", description="Runs what the result files still lack."
    )
    parser.add_argument("data", type=Path, help="a folder with tu/, adjlist/, folds/, splits/ and molecules/")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)")
    parser.add_argument("--datasets", nargs="+", help="only these")
    parser.add_argument("--jobs", type=int, default=1, help="folds to train at once")
    parser.add_argument("--out", type=Path, default=RESULTS, help="the result files' folder")
    args = parser.parse_args()
    if unknown := set(args.names) - set(NAMES):
        parser.error(f"there is no experiment {unknown.pop()!r}")
    warnings.simplefilter("ignore")
    cross_validate = partial(cross_validation.cross_validate, jobs=args.jobs, unfinished=args.out / "unfinished")
    plans = {
        "tuning": ("tuning.csv", tuning.trials, tuning.run_trial),
        "held-out": ("held_out.csv", held_out.runs, held_out.train),
        "cliques": ("cliques.csv", held_out.clique_runs, held_out.train_on_cliques),
        "near-ties": ("near_ties.csv", near_ties.runs, near_ties.count_changed),
        **{name: ("cross_validation.csv", runs, cross_validate) for name, runs in experiments.TABLES.items()},
    }
    for name in args.names or NAMES:
        if name == "figures":
            figures.draw_all(args.data)
            continue
        file, runs, measure = plans[name]
        chosen = [run for run in runs() if not args.datasets or run["dataset"] in args.datasets]
        ledger.complete(args.out / file, chosen, partial(measure, data=args.data))


if __name__ == "__main__":
    main()
