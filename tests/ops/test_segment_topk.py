import pytest
import torch

from dglpool.ops import segment_topk

INF, NAN = torch.inf, torch.nan


@pytest.mark.parametrize(
    ("scores", "offsets", "k", "expected"),
    [
        ([-9, -8, 1, 2, 3], [0, 2, 5], 1, [1, 4]),
        ([7] * 6, [0, 6], 3, [0, 1, 2]),
        ([1, 2] + [7] * 6, [0, 2, 8], 3, [1, 0, 2, 3, 4]),
        ([5, -INF, -INF, -INF], [0, 1, 4], 2, [0, 1, 2]),
        ([NAN, -INF, 0, NAN, INF], [0, 5], 5, [4, 2, 1, 0, 3]),
        ([-0.0, 0.0, -0.0], [0, 3], 2, [0, 1]),
        ([1, 2], [0, 0, 2, 2], 0, []),
        ([], [0], 1, []),
    ],
)
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_order(scores, offsets, k, expected, dtype, device):
    assert (
        segment_topk(torch.tensor(scores, dtype=dtype, device=device), torch.tensor(offsets, device=device), k)[
            0
        ].tolist()
        == expected
    )


@pytest.mark.parametrize(("length", "k"), [(129, 64), (5000, 7), (70_000, 35_000), (10_000_000, 1000)])
def test_long_segments_with_ties_agree_with_a_stable_sort(length, k, device):
    scores = (torch.randn(length, device=device) * 100).round()
    kept, offsets = segment_topk(scores, torch.tensor([0, length], device=device), k)
    assert torch.equal(kept, scores.argsort(descending=True, stable=True)[:k])
    assert offsets.tolist() == [0, k]
