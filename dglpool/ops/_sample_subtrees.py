import operator

import torch
from torch import Tensor

from dglpool.ops._arguments import require_tensors
from dglpool.ops._registry import Op, new_ids


def sample_subtrees(
    indptr: Tensor, indices: Tensor, max_size: int = 3, num_samples: int = 12, *, seed: int | Tensor | None = None
) -> Tensor:
    """Samples rooted subtrees: simple paths of 1 to ``max_size`` nodes from each node.

    A node with more than ``num_samples`` candidates gets a uniform draw without replacement. Any other gets all of
    its candidates, shuffled and repeated in turn.

    Parameters
    ----------
    indptr, indices : Tensor
        Compressed rows of in-neighbours: sorted, distinct and without self-loops.
    max_size : int
        The paper's ``T``, at most 8.
    num_samples : int
        The paper's ``L``, at most 4096.
    seed : int or Tensor, optional
        The same seed gives the same samples on every device. By default one is drawn from torch's generator.

    Returns
    -------
    Tensor
        int64 node ids of shape ``(N, L, T)``, root first, padded with -1.

    Examples
    --------
    >>> sample_subtrees(torch.tensor([0, 1, 2]), torch.tensor([1, 0]), 3, 2, seed=0)[0].unique(dim=0)
    tensor([[ 0, -1, -1],
            [ 0,  1, -1]])
    """
    require_tensors(indptr=indptr, indices=indices)
    return sample_with_seed(indptr, indices, max_size, num_samples, seed_tensor(seed, indptr.device), None)


def seed_tensor(seed: int | Tensor | None, device: torch.device) -> Tensor:
    """A tensor, so that compiled and captured calls draw afresh."""
    if seed is None:
        return torch.randint(2**63 - 1, (), device=device)
    if isinstance(seed, Tensor):
        return seed
    signed = (operator.index(seed) + 2**63) % 2**64 - 2**63  # torch.seed() is unsigned.
    return torch.full((), signed, dtype=torch.int64, device=device)


# With `offsets`, a node's draws follow from its position in its own graph rather than in the batch.
sample_with_seed = Op(
    "sample_subtrees(Tensor indptr, Tensor indices, int max_size, int num_samples, Tensor seed, Tensor? offsets=None)"
    " -> Tensor",
    lambda indptr, indices, max_size, num_samples, *_: new_ids(indptr, indptr.shape[0] - 1, num_samples, max_size),
)
