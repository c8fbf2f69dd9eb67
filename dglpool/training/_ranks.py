"""The processes that train one model together. With one process every method is a no-op."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import distributed, nn


class Ranks(NamedTuple):
    rank: int = 0
    size: int = 1

    @classmethod
    def current(cls) -> "Ranks":
        joined = distributed.is_available() and distributed.is_initialized()
        return cls(distributed.get_rank(), distributed.get_world_size()) if joined else cls()

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def gather(self, item: Any) -> list[Any]:
        items = [item] * self.size
        if self.size > 1:
            distributed.all_gather_object(items, item)
        return items

    def wrap(self, net: nn.Module) -> nn.Module:
        return nn.parallel.DistributedDataParallel(net) if self.size > 1 else net

    def share_buffers(self, net: nn.Module) -> None:
        for buffer in net.buffers() if self.size > 1 else ():
            distributed.broadcast(buffer, 0)


def checked_device(name: str | torch.device) -> torch.device:
    try:
        device = torch.device(name)
    except RuntimeError:
        device = None
    if device is None or device.type not in ("cpu", "cuda"):
        raise ValueError(f"device must be cpu, cuda or cuda:N, but got {name!r}.")
    if device.type == "cpu":
        return torch.device("cpu")
    if (device.index or 0) >= torch.cuda.device_count():
        raise ValueError(
            f"device is {name!r}, but torch sees {torch.cuda.device_count()} CUDA device(s). Use cpu, "
            "or run `dglpool doctor`."
        )
    return torch.device("cuda", torch.cuda.current_device() if device.index is None else device.index)


@contextmanager
def torchrun_group(device: str) -> Iterator[None]:
    """Joins the process group that torchrun describes, if it does."""
    if int(os.environ.get("WORLD_SIZE", "1")) < 2:
        yield
        return
    on_cuda = checked_device(device).type == "cuda"
    if on_cuda:
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if on_cuda else "gloo")
    try:
        yield
    finally:
        leave_group()


def leave_group() -> None:
    """``destroy_process_group`` without its deadlock on older torch (pytorch/pytorch#154976).

    The group's destructor keeps the GIL while it joins gloo's threads, which may need the GIL to free a tensor. The
    backend's destructor gives the GIL up, so the backend must be the last to go.
    """
    group: Any = distributed.group.WORLD
    backends = [group._get_backend(device) for device in group._device_types]
    del group
    distributed.destroy_process_group()
    backends.clear()
