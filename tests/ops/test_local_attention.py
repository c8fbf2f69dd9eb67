import pytest
import torch

import dglpool.ops  # noqa: F401
from tests.support.op_calls import Scene
from tests.support.op_twins import dense


@pytest.mark.parametrize("symmetric", [False, True])
def test_widely_spread_scores_give_each_neighbourhood_its_exact_softmax(symmetric, device):
    scene = Scene([30])
    scene.mask.fill_diagonal_(True)
    indptr, indices, weights = scene.matrix(symmetric)
    scores = (scene.normal(30) + 2000 * (torch.arange(30) // 10 - 1)).requires_grad_()
    matrix = dense(weights, indptr, indices, 30)
    expected = (scores - (matrix.log() + scores).logsumexp(1)).exp()
    arguments = (value.to(device) for value in (scores, indptr, indices, weights))
    attention, logarithm = torch.ops.dglpool.local_attention(*arguments, False, symmetric)
    torch.testing.assert_close(attention.cpu(), expected)
    assert logarithm.isfinite().all()
    torch.testing.assert_close(
        *(torch.autograd.grad(values.square().sum(), scores) for values in (attention, expected))
    )
