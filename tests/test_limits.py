"""Inputs that must stay cheap, and those that must be refused quickly, in a process with capped memory and time."""

import resource
import sys

import dgl
import pytest
import torch

from dglpool import models, nn, sample_subtrees
from tests.support.graphs import path, paths
from tests.support.processes import succeed

SPARE_BYTES, CPU_SECONDS = 2**30, 120


def star(leaves):
    hub, others = torch.zeros(leaves, dtype=torch.int64), torch.arange(1, leaves + 1)
    return dgl.graph((torch.cat([hub, others]), torch.cat([others, hub])))


def ones(graph):
    return graph, torch.ones(graph.num_nodes(), 4)


def one_giant_among_small_graphs_is_not_padded():
    for net in models.AttPoolNet(4, 2), models.SubGattPoolNet(4, 2, 8):
        logits = net(*ones(paths(20_000, *[10] * 511)))
        logits.sum().backward()
        assert logits.isfinite().all()


def a_long_path_needs_no_square_matrix():
    for pool in nn.DiffPool(4, 8), nn.MinCutPool(4, 8), nn.DMoNPool(4, 8), nn.AttPool(4), nn.ASAPool(4):
        pooled = pool(*ones(path(100_000)))
        (pooled.feat.sum() + pooled.loss).backward()
        assert pooled.edge_weight.isfinite().all()


def a_star_of_5000_leaves_is_sampled_and_pooled():
    for size in 3, 5:
        assert sample_subtrees(star(5000), size).max() == 5000
    assert nn.AttPool(4)(*ones(star(5000))).graph.num_edges() == 2501**2


def too_many_pooled_edges_are_refused():
    for pool in nn.AttPool(4), nn.ASAPool(4):
        with pytest.raises(ValueError, match="limit of 200000000 edges.*TopKPool"):
            pool(*ones(star(100_000)))


def too_many_exact_subtrees_are_refused():
    with pytest.raises(ValueError, match="limit of 50000000 subtrees.*Set num_samples"):
        nn.SubGattConv(4, 4, num_samples=None)(*ones(star(100_000)))


def oversized_samples_are_refused():
    for options, message in ({"max_size": 9}, "from 1 to 8"), ({"num_samples": 10**9}, "from 1 to 4096"):
        with pytest.raises(ValueError, match=message):
            nn.SubGattConv(4, 4, **options)


CASES = [
    one_giant_among_small_graphs_is_not_padded,
    a_long_path_needs_no_square_matrix,
    a_star_of_5000_leaves_is_sampled_and_pooled,
    too_many_pooled_edges_are_refused,
    too_many_exact_subtrees_are_refused,
    oversized_samples_are_refused,
]


def run_capped():
    from benchmarks.memory import status_megabytes

    torch.set_num_threads(2)
    resource.setrlimit(resource.RLIMIT_DATA, (int(status_megabytes("VmData") * 2**20) + SPARE_BYTES, -1))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, -1))
    for case in CASES:
        case()
        print(case.__name__, flush=True)


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_every_case_under_the_caps():
    printed = succeed("-c", "import dglpool, tests.test_limits as cases; cases.run_capped()", CUDA_VISIBLE_DEVICES="")
    assert printed.split() == [case.__name__ for case in CASES]
