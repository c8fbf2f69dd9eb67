"""Checks of the arguments that users pass."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

from torch import Tensor


def require_tensors(**arguments: Any) -> None:
    for name, value in arguments.items():
        if not isinstance(value, Tensor):
            raise TypeError(f"{name} must be a tensor, but got {type(value).__name__}. Wrap it in torch.tensor().")


def checked_count(name: str, value: Any, *, least: int = 1, most: int | None = None) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or not least <= int(value) <= (most or int(value)):
        bounds = f"from {least} to {most}" if most else f"of at least {least}"
        raise ValueError(f"{name} must be a whole number {bounds}, but got {value!r}.")
    return int(value)


def checked_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, but got {value!r}.")
    return value
