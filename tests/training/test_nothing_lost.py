import errno
import json
import os
import signal
import subprocess
import sys
import time

import pytest

import dglpool
from dglpool.training._trainer import Trainer
from tests.support.processes import succeed
from tests.support.runs import assert_same_weights, cliques, quick_fit

RUN = {"model": "subgattpool", "epochs": 4, "dropout": 0.2}

# One import of torch serves all the runs: each is a fork that kills itself just before its nth rename or flush.
KILLED_RUNS = """
import itertools, os, signal, sys, torch
torch.set_num_threads(1)
from tests.training.test_nothing_lost import RUN, quick_fit
quick_fit(out=sys.argv[1] + "/whole", **RUN)
for moment in itertools.count():
    if os.fork() == 0:
        calls = itertools.count()
        def fatal(real):
            return lambda *args: os.kill(os.getpid(), signal.SIGKILL) if next(calls) == moment else real(*args)
        os.fsync, os.replace = fatal(os.fsync), fatal(os.replace)
        quick_fit(out=f"{sys.argv[1]}/{moment}", **RUN)
        os._exit(0)
    if not os.WIFSIGNALED(os.wait()[1]):
        break
    quick_fit(out=f"{sys.argv[1]}/{moment}", resume=True, **RUN)
"""


def test_after_a_kill_at_any_write_resuming_gives_the_same_weights(tmp_path):
    succeed("-c", KILLED_RUNS, tmp_path)
    resumed = list(tmp_path.glob("[0-9]*"))
    assert len(resumed) > RUN["epochs"]
    for folder in resumed:
        assert_same_weights(dglpool.load_model(folder), dglpool.load_model(tmp_path / "whole"))
        assert not list(folder.glob(".*"))


def test_a_run_can_be_given_more_epochs_but_no_other_settings(tmp_path):
    quick_fit(out=tmp_path, **RUN | {"epochs": 2})
    assert_same_weights(quick_fit(out=tmp_path, resume=True, **RUN), quick_fit(**RUN))
    with pytest.raises(ValueError, match="holds a run with lr=0.001, not 0.5"):
        quick_fit(out=tmp_path, resume=True, lr=0.5, **RUN)


@pytest.fixture
def _interruptible():
    """A shell's background job ignores Ctrl-C, and so would its children."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("_interruptible")
def test_ctrl_c_in_an_epoch_keeps_the_best_model_so_far(tmp_path, monkeypatch):
    expected, step = quick_fit(), Trainer.step
    monkeypatch.setattr(
        Trainer,
        "step",
        lambda self, *args: signal.raise_signal(signal.SIGINT) if self.progress.history[1:] else step(self, *args),
    )
    with pytest.warns(UserWarning, match="Interrupted"):
        assert quick_fit(out=tmp_path, epochs=50).metrics["interrupted"]
    assert_same_weights(dglpool.load_model(tmp_path), expected)


@pytest.mark.usefixtures("_interruptible")
def test_ctrl_c_ends_the_command_with_a_model_and_status_130(tmp_path):
    command = [sys.executable, "-m", "dglpool", "train", "--epochs", "300", "--out", tmp_path, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (tmp_path / "checkpoint.safetensors").exists():
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert json.loads(process.communicate(timeout=120)[0])["interrupted"]
    assert process.returncode == 130
    assert len(dglpool.load_model(tmp_path).predict(cliques())) == 80


@pytest.mark.parametrize("good_writes", range(3))
def test_a_full_disk_leaves_the_last_model_whole(good_writes, tmp_path, monkeypatch):
    old, new, remaining = quick_fit(out=tmp_path), quick_fit(seed=1), [None] * good_writes

    def fsync(_):
        if not remaining:
            raise OSError(errno.ENOSPC, "No space left on device")
        remaining.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space left on device. What was there is unchanged"):
        new.save(tmp_path, overwrite=True)
    assert_same_weights(dglpool.load_model(tmp_path), old)


def test_a_run_is_not_overwritten_unless_asked(tmp_path):
    first = quick_fit(out=tmp_path)
    for attempt in lambda: quick_fit(out=tmp_path), lambda: first.save(tmp_path):
        with pytest.raises(FileExistsError, match="overwrite"):
            attempt()
    assert_same_weights(quick_fit(out=tmp_path, seed=1, overwrite=True), dglpool.load_model(tmp_path))


@pytest.mark.parametrize(
    ("pattern", "change", "message"),
    [
        ("weights-*", lambda content: content[:-9], "damaged or cut short"),
        ("model.json", lambda content: content[:-9], "damaged or cut short"),
        (
            "model.json",
            lambda content: content.replace(b'"format_version": 1', b'"format_version": 2'),
            "Upgrade dglpool",
        ),
        ("model.json", lambda content: content.replace(b'"hidden": 8', b'"hidden": 800000'), "does not describe"),
    ],
)
def test_a_damaged_or_newer_model_gets_a_clear_error(pattern, change, message, tmp_path):
    quick_fit(out=tmp_path)
    path = next(tmp_path.glob(pattern))
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        dglpool.load_model(tmp_path)
