import json
import socket

import dglpool
from tests.support.processes import succeed


def torchrun(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    return succeed(*launcher, "-m", *arguments, GLOO_SOCKET_IFNAME="lo")


def test_two_ranks_against_one_process(tmp_path):
    assert torchrun("tests.training.two_ranks", tmp_path).count("checked") == 2


def test_the_command_under_torchrun_prints_and_writes_once(tmp_path):
    # 800 training graphs leave a last batch of one, so one rank has none.
    report = json.loads(torchrun("dglpool", "train", "--epochs=3", "--batch-size=47", f"--out={tmp_path}", "--json"))
    assert report["test"]["num_graphs"] == 100
    assert report["accuracy"] > 0.85
    assert dglpool.load_model(tmp_path).metrics["test"] == report["test"]
