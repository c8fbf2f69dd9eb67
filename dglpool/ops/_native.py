"""Loads the extension and hands it the few things that it needs of torch."""

import importlib
from types import ModuleType

import torch  # Before the extension, so that both use torch's OpenMP runtime.
from torch import Tensor
from torch.utils.dlpack import to_dlpack

_KERNEL_DTYPES = {
    torch.float16: torch.float32,
    torch.bfloat16: torch.float32,
    torch.float32: torch.float32,
    torch.float64: torch.float64,
    torch.int32: torch.int64,
    torch.int64: torch.int64,
}


def _widen(tensor: Tensor, name: str) -> Tensor:
    if tensor.dtype not in _KERNEL_DTYPES:
        raise ValueError(f"{name} has dtype {tensor.dtype}. Use int32 or int64 for ids and a float type for values.")
    return tensor.detach().to(_KERNEL_DTYPES[tensor.dtype]).contiguous()


def _current_stream(device: int) -> int:
    if not native.cuda_targets:
        raise RuntimeError(
            "dglpool got a CUDA tensor, but was built without CUDA. With nvcc on the PATH, run "
            "`DGLPOOL_CUDA=1 pip install --force-reinstall --no-deps .` in its source folder."
        )
    return torch.cuda.current_stream(device).cuda_stream


def _load() -> ModuleType:
    try:
        module = importlib.import_module("dglpool._C")
    except ImportError as error:
        raise ImportError(
            f"dglpool's compiled extension did not load ({error}). Build it with `pip install .` in the source folder. "
            "To run Python from inside that folder, use `pip install -e .`."
        ) from error
    dtypes = (torch.float32, torch.float64, torch.int64, torch.uint8)
    module.connect(to_dlpack, torch.empty, _widen, torch.get_num_threads, _current_stream, dtypes)
    return module


native = _load()
