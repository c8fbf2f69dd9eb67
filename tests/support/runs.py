"""Quick training runs."""

import torch

import dglpool


def cliques(count=80):
    return dglpool.load_dataset("cliques")[:count]


def quick_fit(data=None, model="attpool-local", **settings):
    return dglpool.fit(
        cliques() if data is None else data, model, **{"epochs": 2, "hidden": 8, "progress": False, **settings}
    )


def assert_same_weights(first, second):
    torch.testing.assert_close(first.net.state_dict(), second.net.state_dict(), rtol=0, atol=0)
