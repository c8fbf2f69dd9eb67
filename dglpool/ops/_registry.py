"""Registers kernels as ``torch.ops.dglpool.*``. Every use of torch's private interface is in this file."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import torch
from torch import Tensor
from torch.autograd import forward_ad

from dglpool.ops._native import native

_LIBRARY = torch.library.Library("dglpool", "DEF")
_register_fake = getattr(torch.library, "register_fake", None) or torch.library.impl_abstract
is_compiling = getattr(torch.compiler, "is_compiling", None) or torch._utils.is_compiling
_PLAIN_TYPES = (Tensor, torch.nn.Parameter)
_dispatch_modes = torch._C._len_torch_dispatch_stack
_transforms_active = torch._C._are_functorch_transforms_active
_tracing = torch._C._is_tracing
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _is_plain_eager(tensor: Tensor) -> bool:
    return type(tensor) in _PLAIN_TYPES and not (
        tensor.is_meta or _dispatch_modes() or _transforms_active() or _tracing()
    )


def uncompiled(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """``torch.compiler.disable``, without its second of imports for those who never compile."""

    @wraps(function)
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        return (torch.compiler.disable(function) if is_compiling() else function)(*args, **kwargs)

    return call


def dynamic_size() -> Any:
    """In a fake kernel, a size that depends on the data."""
    return torch.library.get_ctx().new_dynamic_size()


def new_ids(like: Tensor, *shape: int) -> Tensor:
    return like.new_empty(shape, dtype=torch.int64)


def require_on_device(condition: Tensor, message: str) -> None:
    """Raises on the CPU. On CUDA it asserts there, so that the host never waits."""
    if condition.is_cuda:
        torch._assert_async(condition)
    elif not condition:
        raise ValueError(message)


class Op:
    """A kernel with its schema, fake kernel and derivative. Call it with every argument, by position.

    ``save(ctx, output, *arguments)`` and ``backward(ctx, *grads)`` are as in ``torch.autograd.Function``, but trailing
    ``None`` gradients may be left out. Unless ``backward`` is itself ``differentiable``, a second derivative raises.
    """

    def __init__(
        self,
        schema: str,
        fake: Callable[..., Any],
        save: Callable[..., None] | None = None,
        backward: Callable[..., tuple[Tensor | None, ...]] | None = None,
        *,
        differentiable: bool = False,
    ) -> None:
        self.name = name = schema[: schema.index("(")]
        _LIBRARY.define(schema)
        self._overload = getattr(torch.ops.dglpool, name).default
        parameters = self._overload._schema.arguments
        self._defaults = tuple(parameter.default_value for parameter in parameters)
        self._tensor_positions = [i for i, parameter in enumerate(parameters) if "Tensor" in str(parameter.type)]
        self._function = self._autograd_function(save, backward, differentiable)
        # Function.apply spends microseconds on functorch's behalf, which a plain eager call can skip.
        self._apply = super(torch.autograd.Function, self._function).apply  # type: ignore[misc]

        # The dispatcher leaves out trailing arguments that equal their defaults.
        for device in ("CPU", "CUDA"):
            _LIBRARY.impl(name, lambda *args: getattr(native, name)(*self._filled(args)), device)
        _LIBRARY.impl(name, lambda *args: self._with_autograd(self._filled(args)), "Autograd")
        _register_fake(f"dglpool::{name}", lambda *args: fake(*self._filled(args)), lib=_LIBRARY)

    def __call__(self, *args: Any) -> Any:
        # The dispatcher costs more than a small kernel, so it is used only when something may be watching it.
        if is_compiling() or not _is_plain_eager(args[0]):
            return self._overload(*args)
        return self._apply(*args) if self._needs_autograd(args) else getattr(native, self.name)(*args)

    def _filled(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        return args + self._defaults[len(args) :]

    def _needs_autograd(self, args: tuple[Any, ...]) -> bool:
        if torch.is_grad_enabled():
            for position in self._tensor_positions:
                if args[position] is not None and args[position].requires_grad:
                    return True
        return forward_ad._current_level >= 0  # The Function then refuses a tangent, which would otherwise vanish.

    def _with_autograd(self, args: tuple[Any, ...]) -> Any:
        return self._function.apply(*args) if self._needs_autograd(args) else self._below_autograd(args)

    def _below_autograd(self, args: tuple[Any, ...]) -> Any:
        if _is_plain_eager(args[0]):
            return getattr(native, self.name)(*args)
        with torch._C._AutoDispatchBelowAutograd():
            return self._overload(*args)

    def _autograd_function(
        self, save: Callable[..., None] | None, derivative: Callable[..., Any] | None, differentiable: bool
    ) -> type[torch.autograd.Function]:
        no_grads = (None,) * len(self._defaults)

        def forward(ctx: Any, *args: Any) -> Any:
            output = self._below_autograd(args)
            if save:
                save(ctx, output, *args)
            return output

        def backward(ctx: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
            if derivative is None or (not differentiable and torch.is_grad_enabled()):
                raise RuntimeError(f"dglpool's {self.name} has no second derivative, so create_graph=True cannot work.")
            results = derivative(ctx, *grads)
            return results + no_grads[len(results) :]

        methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
        return type(self.name.title().replace("_", ""), (torch.autograd.Function,), methods)
