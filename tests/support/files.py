"""Small input files of each format."""

import zipfile

# A triangle, a path of two nodes, and a last graph of two nodes with no edges.
TU = {
    "A": "1, 2\n2, 1\n2, 3\n3, 2\n1, 3\n3, 1\n4, 5\n5, 4\n",
    "graph_indicator": "1\n1\n1\n2\n2\n3\n3\n",
    "graph_labels": "1\n-1\n1\n",
    "node_labels": "5\n7\n5\n9\n9\n7\n5\n",
}
ADJACENCY_LIST = "2\n3 1\n5 2 1 2\n7 2 0 2\n5 2 0 1\n2 0\n9 1 1\n9 1 0\n"


def write_tu(folder, **changes):
    folder.mkdir(parents=True, exist_ok=True)
    for part, text in (TU | changes).items():
        if text is not None:
            (folder / f"TOY_{part}.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def write_tu_zip(path, prefix="TOY/", extra=None):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in ({f"{prefix}TOY_{part}.txt": text for part, text in TU.items()} | (extra or {})).items():
            archive.writestr(name, text)
    return path


def molecule_rows(count=60):
    """An id, a SMILES, whether it has nitrogen, and its carbon count. There are six ring scaffolds."""
    rings = ["C1CC1", "C1CCC1", "C1CCCC1", "C1CCCCC1", "c1ccccc1", "C1CCCCCC1"]
    smiles = [("N" if i % 2 else "O") + "C" * (i // 12) + rings[i // 2 % 6] for i in range(count)]
    return [
        [f"m{i}", text, "amine" if i % 2 else "alcohol", f"{text.upper().count('C') + 0.5}"]
        for i, text in enumerate(smiles)
    ]


def write_table(path, rows=None, header=("id", "smiles", "label", "carbons")):
    path.write_text("".join(",".join(row) + "\n" for row in [header, *(rows or molecule_rows())]), encoding="utf-8")
    return path


def contents(dataset):
    """All that a dataset holds, as plain values."""
    return [
        (
            graph.ndata["feat"].tolist(),
            sorted(zip(*(ends.tolist() for ends in graph.edges()), strict=True)),
            label.tolist(),
        )
        for graph, label in dataset
    ]
