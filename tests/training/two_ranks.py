"""What test_distributed.py has each of two ranks check."""

import copy
import os
import sys

import torch
from torch import distributed

import dglpool
from dglpool.training import _inference
from dglpool.training._fit import _plan
from dglpool.training._ranks import Ranks, leave_group
from dglpool.training._settings import resolve_settings
from dglpool.training._trainer import Trainer
from tests.support.graphs import features, random_batch
from tests.support.networks import NETWORKS
from tests.support.runs import cliques, quick_fit


def users_own_ddp_gives_the_mean_gradient(ranks):
    for make in NETWORKS.values():
        torch.manual_seed(0)
        net, batches = make(3, 2).double().eval(), [random_batch(5, 9), random_batch(1)]
        inputs, alone = [(batch, features(batch, 3)) for batch in batches], copy.deepcopy(net)
        replica = torch.nn.parallel.DistributedDataParallel(net)
        for _ in range(2):  # DDP reports an unused parameter on the second step.
            replica(*inputs[ranks.rank]).square().sum().backward()
            (sum(alone(*each).square().sum() for each in inputs) / 2).backward()
        torch.testing.assert_close(*([each.grad for each in model.parameters()] for model in (net, alone)))


def uneven_shares_give_one_processs_gradient(ranks):
    plan = _plan(
        cliques(), {"valid": None, "test": None}, resolve_settings("mincut", "authors", {"auxiliary_weight": 0.0})
    )
    for size in 7, 1:
        trainers = [Trainer(plan, torch.device("cpu"), each) for each in (ranks, Ranks())]
        for trainer in trainers:
            trainer.step(*trainer.prepare(trainer.batches(1)[0][:size]))
        torch.testing.assert_close(*([each.grad for each in trainer.net.parameters()] for trainer in trainers))


def ranks_draw_their_own_subtrees_and_evaluate_each_graph_once(ranks):
    draws, evaluated, step, collate = [], [], Trainer.step, _inference.collate
    Trainer.step = lambda *args: draws.append(dglpool.sample_subtrees(cliques()[0][0]).tolist()) or step(*args)
    _inference.collate = lambda data, rows, *rest: evaluated.extend(data._rows[rows]) or collate(data, rows, *rest)
    model = quick_fit(model="subgattpool", epochs=1, batch_size=3)
    first, second = ranks.gather((draws, evaluated, model.metrics["test"]))
    assert first[0][0] != second[0][0]
    assert len(first[1] + second[1]) == len({*first[1], *second[1]}) == 16 > len(first[1])
    assert first[2] == second[2]


def leaving_right_after_a_gather_never_hangs(folder):
    # On torch 2.3 and busy cores, a plain destroy_process_group hangs within a few dozen rounds.
    for number in range(100):
        distributed.init_process_group("gloo", f"file://{folder}/{number}", rank=int(os.environ["RANK"]), world_size=2)
        assert Ranks.current().gather(Ranks.current().rank) == [0, 1]
        leave_group()
        assert not distributed.is_initialized()


if __name__ == "__main__":
    distributed.init_process_group("gloo")
    users_own_ddp_gives_the_mean_gradient(Ranks.current())
    uneven_shares_give_one_processs_gradient(Ranks.current())
    ranks_draw_their_own_subtrees_and_evaluate_each_graph_once(Ranks.current())
    leave_group()
    leaving_right_after_a_gather_never_hangs(sys.argv[1])
    sys.stdout.write("checked\n")
