"""Hierarchical graph pooling for DGL."""

import importlib as _importlib
import typing as _typing

from dglpool import _dgl_compat

__version__ = "0.1.0"
__all__ = [
    "Dataset",
    "Explanation",
    "Model",
    "cross_validate",
    "fit",
    "load_dataset",
    "load_model",
    "models",
    "nn",
    "ops",
    "sample_subtrees",
    "viz",
]

# Names load on first use, so that `dglpool.ops` needs only torch and `dglpool --help` needs nothing.
_HOMES = {
    "Dataset": "data._dataset",
    "Explanation": "training._explain",
    "Model": "training._model",
    "cross_validate": "training._cross_validate",
    "fit": "training._fit",
    "load_dataset": "data._load",
    "load_model": "training._model",
    "sample_subtrees": "graph._sample_subtrees",
}

_dgl_compat.skip_unloadable_graphbolt()


def __getattr__(name: str) -> _typing.Any:
    if name in _HOMES:
        globals()[name] = getattr(_importlib.import_module(f"dglpool.{_HOMES[name]}"), name)
        return globals()[name]
    if name in __all__:
        return _importlib.import_module(f"dglpool.{name}")
    raise AttributeError(f"module 'dglpool' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
