"""Peak memory, on Linux with glibc."""

import ctypes
import gc
import re
from collections.abc import Callable
from pathlib import Path

import torch


def status_megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def peak_megabytes(work: Callable[[], object], device: torch.device) -> float:
    """How far the work raises the resident set, which also counts what the kernels allocate for themselves."""
    gc.collect()
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
        before = torch.cuda.memory_allocated(device)
        work()
        return round((torch.cuda.max_memory_allocated(device) - before) / 2**20, 1)
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
    before = status_megabytes("VmRSS")
    work()
    return round(status_megabytes("VmHWM") - before, 1)
