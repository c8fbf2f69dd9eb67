import torch

from dglpool.ops import segment_softmax


def softmax_of(values, offsets, device):
    return segment_softmax(values.to(device), torch.tensor(offsets, device=device)).cpu()


def test_large_values_do_not_overflow(device):
    assert softmax_of(torch.tensor([1000.0, 1000.0, -1000.0]), [0, 2, 3], device).tolist() == [0.5, 0.5, 1]


def test_bfloat16_sums_to_one(device):
    assert abs(softmax_of(torch.ones(1000, dtype=torch.bfloat16), [0, 1000], device).double().sum() - 1) < 0.01


def test_a_segment_of_minus_infinity_gives_zeros_with_zero_gradient(device):
    values = torch.tensor([-torch.inf, -torch.inf, 0, -torch.inf], requires_grad=True)
    result = softmax_of(values, [0, 2, 2, 4], device)
    result.backward(torch.tensor([1.0, 2, 3, 4]))
    assert result.tolist() == [0, 0, 1, 0]
    assert values.grad.tolist() == [0, 0, 0, 0]


def test_nan_stays_in_its_own_segment(device):
    assert softmax_of(torch.tensor([torch.nan, 1, 2, 2]), [0, 2, 4], device).isnan().tolist() == [
        True,
        True,
        False,
        False,
    ]


def test_no_segments(device):
    assert softmax_of(torch.ones(0, 3), [0], device).shape == (0, 3)


def test_ten_million_values_between_short_segments(device):
    values = torch.randn(10_000_006)
    expected = torch.cat([part.double().softmax(0) for part in values.split([3, 10_000_000, 3])])
    torch.testing.assert_close(
        softmax_of(values, [0, 3, 10_000_003, 10_000_006], device).double(), expected, rtol=1e-5, atol=0
    )
