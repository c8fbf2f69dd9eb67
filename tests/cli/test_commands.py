import csv
import json

import pytest

from dglpool.cli import main
from tests.support.files import molecule_rows, write_table, write_tu
from tests.support.processes import python, succeed

pytestmark = pytest.mark.filterwarnings("default")
QUICK = ["--epochs", "1", "--hidden", "8"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """The status, standard output and standard error of a command, run beside table.csv."""
    pytest.importorskip("rdkit")
    monkeypatch.chdir(tmp_path)
    write_table(tmp_path / "table.csv")

    def command(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command


def test_train_prints_one_json_object_with_its_overrides(run):
    status, out, _ = run(
        "train", *QUICK, "--ratio", "0.8", "--set", "readout=mean", "--features", "degree,constant", "--json"
    )
    report = json.loads(out)
    assert (status, report["out"]) == (0, "runs/cliques-attpool-local-1")
    assert report["accuracy"] == report["test"]["accuracy"]
    assert report["settings"]["features"] == ["degree", "constant"]
    assert {"hidden": 8, "ratio": 0.8, "readout": "mean"}.items() <= report["settings"]["options"].items()


def test_summaries_in_words(run):
    assert "always guessing" in run("train", "table.csv", "--target", "carbons", *QUICK, "--out", "model")[1]
    assert "flatters" in run("cv", "table.csv", *QUICK, "--folds", "2", "--protocol", "best-epoch")[1]
    assert "level 2 keeps" in run("explain", "model", "table.csv", "--graph", "5")[1]
    assert "classification: alcohol (30), amine (30)" in run("info", "table.csv")[1]
    assert "No problems found" in run("doctor")[1]


def test_info(run, tmp_path):
    facts = json.loads(run("info", write_tu(tmp_path / "TOY"), "--json")[1])
    assert {"num_graphs": 3, "num_nodes": 7, "num_edges": 8, "num_classes": 2}.items() <= facts.items()


def test_a_model_remembers_its_columns_and_formulas_stay_text(run, tmp_path):
    rows = [[f"={row[0]}", row[1], f"@{row[2]}"] for row in molecule_rows()]
    write_table(tmp_path / "odd.csv", rows, ["code", "drawing", "kind"])
    run("train", "odd.csv", "--smiles-column", "drawing", "--id-column", "code", *QUICK, "--out", "model")
    assert run("predict", "model", "odd.csv", "-o", "out.csv")[0] == 0
    written = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["code"] for row in written] == [f"'{row[0]}" for row in rows]
    assert {row["prediction"] for row in written} <= {"'@amine", "'@alcohol"}


def test_own_validation_and_test_files(run, tmp_path):
    write_table(tmp_path / "other.csv", molecule_rows(7))
    report = json.loads(run("train", "table.csv", "--valid", "other.csv", "--test", "other.csv", *QUICK, "--json")[1])
    assert report["num_graphs"] == {"train": 60, "valid": 7, "test": 7}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train missing.csv", "no file or folder"),
        ("train .", "holds neither"),
        ("train --model atpool", "invalid choice"),
        ("train --set redout=sum", "no option 'redout'"),
        ("train --set readout=max", "readout must be one of"),
        ("train --model gin --ratio 0.5", "no option 'ratio'"),
        ("train --model subgattpool --set num_clusters=x", "num_clusters"),
        ("train --model subgattpool --set max_size=99", "max_size must be"),
        ("train --ratio 2", "ratio must be"),
        ("train --epochs 0", "epochs must be"),
        ("train --lr nan", "lr must be"),
        ("train --hidden -1", "hidden must be"),
        ("train --device gpu", "device must be"),
        ("train --device cuda:99", "CUDA device"),
        ("train --features labels", "no node labels"),
        ("train --metric rmse", "does not suit"),
        ("train --split scaffold", "needs SMILES"),
        ("train --resume", "needs --out"),
        ("train --out table.csv", "table.csv"),
        ("train table.csv --target nothing", "no column 'nothing'"),
        ("train one.csv", "at least two classes"),
        ("cv table.csv --folds 99", "too few"),
        ("cv table.csv --splits table.csv", "not a file of folds"),
        ("predict nowhere table.csv", "not a saved model"),
        ("predict model cliques", "node label column"),
        ("predict model table.csv -o table.csv", "the input file"),
        ("predict model table.csv -o nowhere/out.csv", "Could not write"),
        ("explain model table.csv --graph 60", "from 0 to 59"),
        ("explain model table.csv -o why.jpg", ".png or .svg"),
    ],
)
def test_mistakes_exit_2_with_a_message(arguments, message, run, tmp_path):
    write_table(tmp_path / "one.csv", molecule_rows()[::2])
    if " model " in arguments:
        run("train", "table.csv", *QUICK, "--out", "model")
    status, out, error = run(*arguments.split())
    assert (status, out) == (2, "")
    assert message in error


def test_help_and_ops_import_only_what_they_need():
    code = (
        "import sys, dglpool.cli; dglpool.cli.build_parser().format_help(); print('torch' in sys.modules); "
        "import dglpool.ops; print('dgl' in sys.modules)"
    )
    assert succeed("-c", code).split() == ["False", "False"]


@pytest.mark.parametrize(
    ("module", "fix"),
    [("dgl", "pip install dgl"), ("dglpool._C", "pip install --force-reinstall"), ("pyarrow", "pip install .")],
)
def test_doctor_works_when_an_import_fails(module, fix):
    result = python(
        "-c",
        f"import sys, dglpool.cli; sys.modules[{module!r}] = None; sys.exit(dglpool.cli.main(['doctor', '--json']))",
    )
    assert result.returncode == 1
    assert any(fix in problem["fix"] for problem in json.loads(result.stdout)["problems"])
