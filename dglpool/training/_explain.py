"""What a network attended to in one graph, traced back to the graph's own nodes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from dglpool.data._batching import collate
from dglpool.data._dataset import Dataset
from dglpool.data._features import Encoding
from dglpool.data._targets import Target
from dglpool.models._network import Network, Trace
from dglpool.nn import Pooled
from dglpool.training._inference import device_of


@dataclass
class Explanation:
    """Attention shows what the model used, not what causes the label. Nodes count from 0 within the graph.

    Attributes
    ----------
    prediction : dict
        The graph's row of :meth:`Model.predict`.
    levels : list of DataFrame
        One for each pooling. A pooler that keeps nodes gives ``node``, ``attention`` and ``kept`` for those that
        reached it. One that forms clusters gives each input ``node``'s main ``cluster`` and its ``share`` in it.
    subtrees : DataFrame
        SubGattPool's first layer: each distinct ``subtree``, its ``root`` and its ``attention``, highest first.
    level_weights : dict
        By level, where the input graph is 1: SubGattPool's attention, or the level's share of AttPool's prediction.
    num_nodes, edges, smiles
        The graph itself. ``edges`` is ``(E, 2)``.
    """

    prediction: dict[str, Any]
    levels: list[pd.DataFrame]
    subtrees: pd.DataFrame
    level_weights: dict[int, float]
    num_nodes: int
    edges: np.ndarray
    smiles: str | None

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as ``dglpool explain --json`` prints them."""
        return {
            "prediction": {
                key: value.item() if isinstance(value, np.generic) else value for key, value in self.prediction.items()
            },
            "levels": [level.to_dict("list") for level in self.levels],
            "subtrees": self.subtrees.to_dict("records"),
            "level_weights": self.level_weights,
        }


@torch.no_grad()
def explain(
    net: nn.Module, dataset: Dataset, encoding: Encoding, targets: list[Target], prediction: dict[str, Any]
) -> Explanation:
    assert isinstance(net, Network)
    batch, feat = collate(dataset, np.arange(1), encoding, device_of(net))
    trace = Trace([])
    details = net.eval()._run(batch, feat, trace)
    if trace.level_weights is not None:
        weights = trace.level_weights[0]
    elif len(targets) == 1 and targets[0].classes:
        weights = details.level_logits[:, 0].log_softmax(1)[:, details.logits[0].argmax()].softmax(0)
    else:
        weights = torch.full((len(details.level_logits),), 1 / len(details.level_logits))
    last, smiles = len(trace.poolings) + 1, dataset._source.smiles
    return Explanation(
        prediction,
        _trace_levels(trace.poolings, batch.num_nodes) if batch.num_nodes else [],
        _subtree_table(trace.subtrees),
        dict(enumerate(weights.tolist(), last - len(weights) + 1)),
        batch.num_nodes,
        torch.stack([batch.sources, batch.targets], dim=1).numpy(),
        None if smiles is None else smiles.iloc[dataset._rows[0]],
    )


def _trace_levels(poolings: list[Any], num_nodes: int) -> list[pd.DataFrame]:
    levels, nodes, shares = [], np.arange(num_nodes), None
    for pooling in poolings:
        if isinstance(pooling, Pooled) and pooling.node_ids is not None and pooling.score is not None:
            kept = pooling.node_ids.cpu().numpy()
            level = pd.DataFrame(
                {"node": nodes, "attention": pooling.score.cpu().numpy(), "kept": np.isin(nodes, nodes[kept])}
            )
            levels.append(level.sort_values("node", ignore_index=True))
            nodes = nodes[kept]
        else:
            assignment = getattr(pooling, "assignment", pooling).cpu().numpy()
            shares = assignment if shares is None else shares @ assignment
            levels.append(pd.DataFrame({"node": nodes, "cluster": shares.argmax(1), "share": shares.max(1)}))
    return levels


def _subtree_table(attended: tuple[Tensor, Tensor] | None) -> pd.DataFrame:
    if attended is None:
        return pd.DataFrame({"root": [], "subtree": [], "attention": []})
    subtrees, weights = (tensor.cpu() for tensor in attended)
    paths = [tuple(node for node in path if node >= 0) for path in subtrees.tolist()]
    table = pd.DataFrame(
        {
            "root": subtrees[:, 0].numpy(),
            "subtree": pd.Series(paths, dtype=object),
            "attention": weights.mean(1).numpy(),
        }
    )
    # A subtree that was repeated to fill the samples holds the sum of its copies.
    return (
        table.groupby(["root", "subtree"], as_index=False)
        .sum()
        .sort_values("attention", ascending=False, kind="stable", ignore_index=True)
    )
