import pandas as pd
import pytest

import dglpool
from tests.support.files import contents

pytest.importorskip("rdkit")

CLEAN = "name,smiles,label\nethanol,CCO,Active\nbenzene,c1ccccc1,Inactive\nsalt,[Na+].[Cl-],Active\n"
RESAVED = {
    "CRLF with a byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "other case": CLEAN.replace("smiles,label", "SMILES,Label").replace("CCO,Active", "CCO,ACTIVE"),
    "lower case": CLEAN.replace("Active", "active"),
    "wide letters and a full stop": CLEAN.replace("CCO,Active", "CCO,\N{FULLWIDTH LATIN CAPITAL LETTER A}ctive."),
    "spaces": CLEAN.replace(",", " , "),
    "empty rows and columns": CLEAN.replace("\n", ",,\n\n,,,,\n"),
    "a title": "Screen of May, plate 3\n\n" + CLEAN,
    "quotes": CLEAN.replace("ethanol", '"ethanol, ""dry"""'),
}


def load(tmp_path, content, **options):
    (tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return dglpool.load_dataset(tmp_path / "table.csv", **options)


def test_atoms_and_bonds(tmp_path):
    (ethanol, _), (benzene, label), (salt, _) = load(tmp_path, CLEAN)
    assert ethanol.ndata["label"].tolist() == [[6, 0, 3, 4, 0, 0], [6, 0, 2, 4, 0, 0], [8, 0, 1, 4, 0, 0]]
    assert (benzene.edata["bond_type"].tolist(), label.item()) == ([3] * 12, 1)
    assert (salt.num_nodes(), salt.num_edges()) == (2, 0)


@pytest.mark.parametrize("change", RESAVED)
def test_a_table_as_people_save_it(change, tmp_path):
    assert contents(load(tmp_path, RESAVED[change])) == contents(load(tmp_path, CLEAN))


def test_a_data_frame_and_a_list_give_the_same(tmp_path):
    expected, table = contents(load(tmp_path, CLEAN)), pd.read_csv(tmp_path / "table.csv")
    assert contents(dglpool.load_dataset(table)) == expected
    assert contents(dglpool.load_dataset(list(table["smiles"]), labels=table["label"])) == expected


def test_decimal_commas(tmp_path):
    assert [label.item() for _, label in load(tmp_path, "smiles;y\nC;1,5\nCC;-0,25\n")] == [1.5, -0.25]


def test_unreadable_rows_are_counted_and_listed(tmp_path):
    with pytest.warns(UserWarning, match=r"3 row\(s\) \(3, 4, 5;.*could not be read"):
        assert len(load(tmp_path, CLEAN + "a,C1CC,Active\nb,,Active\nc,CC O,Active\n")) == 3


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        (CLEAN.encode("utf-16"), {}, "not UTF-8"),
        (CLEAN.replace("smiles", "formula"), {}, "--smiles-column"),
        (CLEAN, {"target": "lable"}, "no column 'lable'. Choose from 'name', 'label'"),
        (CLEAN.replace("ethanol", "ethanol,dry"), {}, "line 2: there are more values"),
        (CLEAN.replace("salt", '"salt'), {}, "line 4: .* quotation marks"),
        (CLEAN.replace("name", "label"), {}, "two columns are named 'label'"),
        ("smiles;y\nC;1,500\nCC;2,250\n", {}, "decimals or thousands"),
        ("smiles,y\nC,1.5\nCC,2.5\nCCC,>10\n", {}, "'>10' in row 2, among numbers"),
    ],
)
def test_ambiguous_tables_name_the_cause(content, options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        contents(load(tmp_path, content, **options))


def test_bbbp_reports_its_eleven_unreadable_rows(shared):
    with pytest.warns(UserWarning, match=r"11 row\(s\)"):
        assert len(dglpool.load_dataset(shared / "data/molecules/BBBP.csv")) == 2039
