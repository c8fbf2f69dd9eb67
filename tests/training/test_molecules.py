import pandas as pd
import pytest

from dglpool.data._molecules import scaffold_of
from tests.support.files import molecule_rows, write_table
from tests.support.runs import quick_fit

pytest.importorskip("rdkit")
pytestmark = pytest.mark.filterwarnings("ignore:The networks ignore")


@pytest.mark.parametrize("split", ["random", "scaffold"])
def test_repeats_and_scaffolds_stay_on_one_side(split, tmp_path):
    rows = molecule_rows() * 2
    quick_fit(write_table(tmp_path / "table.csv", rows), split=split, out=tmp_path / "run")
    parts = pd.read_csv(next((tmp_path / "run").glob("split-*.csv")))["part"]
    keys = [scaffold_of(row[1]) if split == "scaffold" else row[1] for row in rows]
    assert parts.nunique() == 3
    assert (parts.groupby(keys).nunique() == 1).all()


def test_what_is_left_out_is_said_once(tmp_path):
    rows = [*molecule_rows(), ["x", "CCO", "", "1"]]
    with pytest.warns(UserWarning, match="ignore|empty") as caught:
        quick_fit(write_table(tmp_path / "table.csv", rows))
    messages = " ".join(str(each.message) for each in caught)
    assert messages.count("ignore the edge data of table: bond_type") == 1
    assert "1 row(s) (60; the first row of data is 0) have an empty target" in messages


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["attpool-local", "subgattpool"])
def test_predictions_keep_the_rows_ids_and_label_names(name, tmp_path):
    model = quick_fit(write_table(tmp_path / "table.csv"), name, epochs=30, lr=0.01, metric="loss")
    rows = [["007", "NCCC1CC1"], ["bad", "C1CC"], ["methane", "C"], ["salt", "[Na+].[Cl-]"], ["last", "OCCC1CC1"]]
    table = model.predict(write_table(tmp_path / "new.csv", rows, ["ID", "SMILES"]), embeddings=True)
    assert table["ID"].tolist() == [row[0] for row in rows]
    assert table["prediction"][[0, 4]].tolist() == ["amine", "alcohol"]
    assert (table["error"] != "").tolist() == table["embedding_0"].isna().tolist() == [False, True, False, False, False]
    assert (table["probability_amine"] + table["probability_alcohol"]).drop(1).tolist() == pytest.approx([1] * 4)
