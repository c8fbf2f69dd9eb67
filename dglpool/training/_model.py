"""A trained network with all that it needs to read new data."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
import safetensors.torch
import torch
from torch import nn

from dglpool import __version__
from dglpool.data._dataset import Dataset
from dglpool.data._features import Encoding
from dglpool.data._load import read_source
from dglpool.data._smiles_table import Columns
from dglpool.data._targets import Target
from dglpool.training._explain import Explanation, explain
from dglpool.training._inference import Outputs, infer
from dglpool.training._networks import build_network
from dglpool.training._objective import predictions_of
from dglpool.training._parts import labelled
from dglpool.training._ranks import Ranks, checked_device
from dglpool.training._scores import Scores, score
from dglpool.training._settings import Settings
from dglpool.training._storage import MANIFEST, read_folder, tensor_bytes, write_folder
from dglpool.training._tables import prediction_table


class Model:
    """What :func:`dglpool.fit` and :func:`dglpool.load_model` return.

    Its methods take anything that :func:`dglpool.load_dataset` does, and encode it as the training data was.

    Attributes
    ----------
    net : nn.Module
        The network, with the weights of the best epoch on the validation part.
    metrics : dict
        What ``dglpool train --json`` prints: the settings, each epoch, and the validation and test scores.
    """

    def __init__(
        self,
        net: nn.Module,
        settings: Settings,
        encoding: Encoding,
        targets: list[Target],
        columns: dict[str, str | None],
        metrics: dict[str, Any],
        split: bytes,
    ) -> None:
        self.net, self.metrics = net.eval(), metrics
        self._settings, self._encoding, self._targets, self._columns, self._split = (
            settings,
            encoding,
            targets,
            columns,
            split,
        )

    def predict(self, data: Any, *, embeddings: bool = False) -> pd.DataFrame:
        """A row for each input row, in order: ids, predictions and probabilities, or the reason that it failed."""
        dataset = self._load(data)
        outputs = self._infer(dataset, embeddings)
        return prediction_table(
            dataset, self._targets, predictions_of(self._targets, outputs.logits), outputs.embedding.numpy()
        )

    def evaluate(self, data: Any) -> Scores:
        """Scores on labelled data. ``"baseline"`` has those of always guessing the majority class or the mean."""
        part = labelled(self._load(data), self._targets)
        outputs = self._infer(part.dataset, False)
        return score(self._targets, part.values, outputs.logits, outputs.level_logits)

    def explain(self, graph: Any, row: int = 0) -> Explanation:
        """What the network attended to in a graph or SMILES, or in one row of any other data."""
        is_smiles = isinstance(graph, str) and self._columns["smiles"] and not os.path.exists(graph)
        dataset = self._load([graph] if is_smiles or isinstance(graph, tuple) else graph)._input_row(row)
        return explain(
            self.net, dataset, self._encoding, self._targets, self.predict(dataset).iloc[0].drop("error").to_dict()
        )

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Writes the model atomically. A model that is there already stays, unless ``overwrite``."""
        folder = Path(folder)
        if (folder / MANIFEST).exists() and not overwrite:
            raise FileExistsError(f"{folder} holds a model already. Choose another folder, or pass overwrite=True.")
        manifest = {
            "dglpool_version": __version__,
            "settings": asdict(self._settings),
            "encoding": asdict(self._encoding),
            "targets": [asdict(target) for target in self._targets],
            "columns": self._columns,
            "metrics": self.metrics,
        }
        write_folder(folder, manifest, {"weights": tensor_bytes(self.net.state_dict()), "split": self._split})

    def __repr__(self) -> str:
        return f"Model({self._settings.model!r}, targets={[target.name for target in self._targets]})"

    def _load(self, data: Any, smiles_column: str | None = None, id_column: str | None = None) -> Dataset:
        return load_like(data, Columns(smiles_column, id_column, self._columns["smiles"], self._columns["id"]))

    def _infer(self, dataset: Dataset, embed: bool) -> Outputs:
        self._encoding.check(dataset._graphs, dataset._positions)
        return infer(self.net, dataset, self._encoding, self._settings, Ranks(), embed=embed)


def load_like(data: Any, columns: Columns) -> Dataset:
    return data if isinstance(data, Dataset) else Dataset(read_source(data, None, columns))


def load_model(folder: str | os.PathLike[str], *, device: str | torch.device = "cpu") -> Model:
    """Opens a folder that :meth:`Model.save` or ``dglpool train`` wrote. Nothing in it is unpickled."""
    place, (manifest, files) = checked_device(device), read_folder(Path(folder))
    try:
        settings, encoding = Settings(**manifest["settings"]), Encoding(**manifest["encoding"])
        targets = [Target(**target) for target in manifest["targets"]]
        settings.check()
        with torch.device("meta"):  # Sizes in the JSON allocate nothing until the weights bear them out.
            net = build_network(settings, encoding.width, targets)
        net.load_state_dict(
            {name: value.clone() for name, value in safetensors.torch.load(files["weights"]).items()}, assign=True
        )
        columns = {key: manifest["columns"][key] for key in ("smiles", "id")}
        return Model(net.to(place), settings, encoding, targets, columns, manifest["metrics"], files["split"])
    except (KeyError, TypeError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
        raise ValueError(
            f"{Path(folder) / MANIFEST} does not describe the saved network ({error!r:.200}). Restore it from a copy."
        ) from None
