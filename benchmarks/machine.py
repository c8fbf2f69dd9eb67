"""What a result was measured on."""

import platform
import re
from functools import cache
from importlib import metadata
from pathlib import Path

import torch

_PACKAGES = ("torch", "dgl", "torch_geometric", "torch_scatter", "pyg_lib")


@cache
def describe(device: torch.device) -> dict[str, str]:
    facts = Path("/proc/cpuinfo").read_text()
    processor = re.findall(r"model name\s*: (.*)", facts) or [platform.machine()]
    family = re.findall(r"cpu family\s*: (.*)", facts) or ["unknown"]
    hardware = f"{processor[0]} (family {family[0]}, {torch.backends.cpu.get_cpu_capability()})"
    installed = {each.metadata["Name"].replace("-", "_"): each.version for each in metadata.distributions()}
    return {
        "hardware": torch.cuda.get_device_name(device) if device.type == "cuda" else hardware,
        "versions": " ".join(f"{name}={installed[name]}" for name in _PACKAGES if name in installed),
    }
