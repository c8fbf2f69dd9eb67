"""SMILES to graphs, through RDKit."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from dglpool._extras import import_extra
from dglpool.data._graphs import Graphs
from dglpool.data._limits import MAX_SMILES_LENGTH

# Saved models depend on these codes, so they are ours and not RDKit's enums.
_HYBRIDIZATIONS = {"S": 1, "SP": 2, "SP2": 3, "SP3": 4, "SP3D": 5, "SP3D2": 6}
_BOND_TYPES = {"SINGLE": 0, "DOUBLE": 1, "TRIPLE": 2, "AROMATIC": 3}
_ATOM_COLUMNS = 6


def parse_smiles(smiles: str) -> Any:
    """A molecule, or a ValueError that says what is wrong."""
    chem = import_extra("rdkit.Chem", "chem")
    if not smiles:
        raise ValueError("the SMILES is empty")
    if len(smiles) > MAX_SMILES_LENGTH:
        raise ValueError(f"the SMILES is over the limit of {MAX_SMILES_LENGTH} characters")
    # RDKit would take what follows a space for a name, and drops some other characters without a word.
    if not (smiles.isascii() and smiles.isprintable()) or " " in smiles.partition(" |")[0]:
        raise ValueError("the SMILES holds a space or a character that SMILES does not use")
    with import_extra("rdkit.rdBase", "chem").BlockLogs():
        if (molecule := chem.MolFromSmiles(smiles)) is not None:
            return molecule
        unchecked = chem.MolFromSmiles(smiles, sanitize=False)
        faults = () if unchecked is None else chem.DetectChemistryProblems(unchecked)
    raise ValueError(f"RDKit rejects the SMILES: {faults[0].Message().strip() if faults else 'it does not parse'}")


def read_molecules(smiles: Iterable[str]) -> tuple[Graphs, list[str], dict[int, str]]:
    """The graphs and canonical SMILES of the rows that can be read, and the reason for each other row."""
    chem = import_extra("rdkit.Chem", "chem")
    sizes, bond_counts, canonical, problems = [], [], [], {}
    atoms: list[tuple[int, ...]] = []
    bonds: list[tuple[int, int, int]] = []
    for row, text in enumerate(smiles):
        try:
            molecule = parse_smiles(text)
        except ValueError as error:
            problems[row] = str(error)
            continue
        canonical.append(chem.MolToSmiles(molecule))
        sizes.append(molecule.GetNumAtoms())
        bond_counts.append(molecule.GetNumBonds())
        atoms += map(_atom_labels, molecule.GetAtoms())
        for bond in molecule.GetBonds():
            begin, end, kind = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), _BOND_TYPES.get(bond.GetBondType().name, 4)
            bonds += (begin, end, kind), (end, begin, kind)
    sources, targets, kinds = np.array(bonds, dtype=np.int64).reshape(-1, 3).T
    labels = np.array(atoms, dtype=np.int64).reshape(-1, _ATOM_COLUMNS)
    return (
        Graphs(np.array(sizes), 2 * np.array(bond_counts), sources, targets, labels, None, {"bond_type": kinds.copy()}),
        canonical,
        problems,
    )


def scaffold_of(smiles: str) -> str:
    """The Bemis-Murcko scaffold; empty for a molecule with no ring."""
    scaffolds = import_extra("rdkit.Chem.Scaffolds.MurckoScaffold", "chem")
    return scaffolds.MurckoScaffoldSmiles(mol=parse_smiles(smiles))


def _atom_labels(atom: Any) -> tuple[int, ...]:
    hybridization = _HYBRIDIZATIONS.get(atom.GetHybridization().name, 0)
    return (
        atom.GetAtomicNum(),
        atom.GetFormalCharge(),
        atom.GetTotalNumHs(),
        hybridization,
        atom.GetIsAromatic(),
        atom.IsInRing(),
    )
