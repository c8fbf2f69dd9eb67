"""Subgraph attention and SubGattPoolNet in plain PyTorch, with the weights of our modules."""

import torch
from torch import Tensor
from torch.nn import functional

from benchmarks.speed.plain_attpool import pad_rows
from dglpool.models import SubGattPoolNet
from dglpool.nn import SubGattConv


def literal(conv: SubGattConv, feat: Tensor, subtrees: Tensor) -> Tensor:
    """Eq. 1 as printed, which builds the N x L x TD features."""
    projected = functional.pad(feat, (0, 0, 0, 1))[subtrees].flatten(2) @ conv.weight.squeeze(0).T
    weights = functional.leaky_relu(projected @ conv.attn.squeeze(0), 0.2).softmax(1)
    return functional.leaky_relu((weights[..., None] * projected).sum(1), 0.2)


def expert(conv: SubGattConv, feat: Tensor, subtrees: Tensor) -> Tensor:
    """Eq. 1 reordered: scalar scores, a weighted sum of the inputs, then one product."""
    (nodes, samples, size), weight = subtrees.shape, conv.weight.squeeze(0).T
    padded, rows = functional.pad(feat, (0, 0, 0, 1)), torch.where(subtrees < 0, nodes, subtrees)
    by_slot = padded @ (weight @ conv.attn.squeeze(0)).view(size, -1).T
    scores = by_slot.view(-1)[rows * size + torch.arange(size, device=feat.device)].sum(2)
    weights = functional.leaky_relu(scores, 0.2).softmax(1).repeat_interleave(size, 0)
    bags = rows.transpose(1, 2).reshape(nodes * size, samples)
    mixed = functional.embedding_bag(bags, padded, mode="sum", per_sample_weights=weights)
    return functional.leaky_relu(mixed.view(nodes, -1) @ weight, 0.2)


def padded_net(net: SubGattPoolNet, feat: Tensor, subtrees: list[Tensor], adjacency: Tensor, mask: Tensor) -> Tensor:
    """The default network of three levels. Only the first is padded: the others have one size anyway."""
    embedded = functional.normalize(expert(net.embed[0][0], feat, subtrees[0]))
    assignment = pad_rows(functional.normalize(expert(net.assign[0][0], feat, subtrees[1])).softmax(1), mask)
    embedded, readouts = pad_rows(embedded, mask), []
    for level in 1, 2:
        feat, adjacency = functional.normalize(assignment.mT @ embedded, dim=2), assignment.mT @ adjacency @ assignment
        looped = adjacency + torch.eye(adjacency.shape[1], device=feat.device, dtype=feat.dtype)
        scale = looped.sum(2, keepdim=True).rsqrt()
        attention = (scale * (looped @ (scale * (feat @ net.intra.weight[:, None])))).softmax(1)
        readouts.append((attention * feat).sum(1))
        if level == 1:
            embedded, logits = (
                gin.mlp((1 + gin.eps) * feat + adjacency @ feat) for (gin,) in (net.embed[1], net.assign[1])
            )
            assignment = logits.softmax(2)
    levels = torch.stack(readouts, 1)
    return net.classifier(((levels @ net.inter.weight).softmax(1)[..., None] * levels).sum(1))
