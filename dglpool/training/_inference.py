"""Running a network over a dataset."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from dglpool.data._batching import collate, plan_batches
from dglpool.data._dataset import Dataset
from dglpool.data._features import Encoding
from dglpool.graph._batch import EdgeListBatch
from dglpool.graph._convert import to_dgl
from dglpool.models._network import Details, Network
from dglpool.training._ranks import Ranks
from dglpool.training._settings import Settings


class Outputs(NamedTuple):
    logits: Tensor
    level_logits: Tensor
    embedding: Tensor


def run_network(net: nn.Module, batch: EdgeListBatch, feat: Tensor) -> Details:
    """Ours take the flat batch. A user's module gets a DGLGraph."""
    inner = net.module if isinstance(net, nn.parallel.DistributedDataParallel) else net
    if isinstance(inner, Network):
        return net(batch, feat, True)
    sources, targets, _, counts = batch.between(torch.arange(batch.num_nodes))
    logits = net(to_dgl(batch.sizes, sources, targets, counts, torch.int64, feat.device), feat)
    if not isinstance(logits, Tensor) or logits.dim() != 2 or len(logits) != len(batch.sizes):
        raise ValueError("The model's forward(graph, feat) must return a tensor of shape (graphs, num_classes).")
    return Details(logits, logits[None], logits, logits.new_zeros(()))


def device_of(net: nn.Module) -> torch.device:
    return next(net.parameters()).device


@torch.no_grad()
def infer(
    net: nn.Module, dataset: Dataset, encoding: Encoding, settings: Settings, ranks: Ranks, *, embed: bool = False
) -> Outputs:
    """Outputs in the dataset's order, on the CPU. The ranks share the batches, so each graph is run once."""
    net.eval()
    order = np.arange(len(dataset))
    batches = plan_batches(order, dataset._sizes, settings.batch_size, settings.max_batch_nodes) or [order]
    own: dict[int, Any] = {}
    for number in range(ranks.rank, len(batches), ranks.size):
        details = run_network(net, *collate(dataset, batches[number], encoding, device_of(net)))
        own[number] = (
            details.logits.cpu(),
            details.level_logits.cpu(),
            details.embedding[:, : None if embed else 0].to("cpu", copy=True),
        )
    done = {number: outputs for share in ranks.gather(own) for number, outputs in share.items()}
    logits, level_logits, embeddings = zip(*(done[number] for number in range(len(batches))), strict=True)
    return Outputs(torch.cat(logits), torch.cat(level_logits, dim=1), torch.cat(embeddings))
