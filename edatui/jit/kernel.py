"""Decorators that compile a function on first use, cache it on disk and release the GIL."""

from collections.abc import Callable
from functools import cached_property
from types import FunctionType
from typing import Any, TypeVar, cast

from numba.core.dispatcher import Dispatcher
from numba.core.registry import CPUDispatcher

from edatui.jit.kernel_cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

# The last three are spelled out because numba would take them from whichever kernel calls first.
_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "no_cfunc_wrapper": True,
    "_nrt": True,
    "forceinline": False,
    "fastmath": False,
}


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A numba dispatcher with our cache, which it keeps when sent to a worker."""

    def __init__(self, py_func: Any, locals: Any = None, targetoptions: Any = None) -> None:
        super().__init__(py_func, locals, targetoptions)
        self._cache = KernelCache(self)

    @cached_property
    def _numba_type_(self) -> Any:
        """Other kernels call a copy with no wrapper for Python, which compiles sooner."""
        if self.targetoptions.get("no_cpython_wrapper"):
            return self._type
        options = self.targetoptions | {"no_cpython_wrapper": True}
        self._unwrapped = Kernel(copy_of(self.py_func), self.locals, options)
        return self._unwrapped._type


def copy_of(own: FunctionType) -> FunctionType:
    copy = FunctionType(own.__code__, own.__globals__, None, own.__defaults__, own.__closure__)
    copy.__kwdefaults__ = own.__kwdefaults__
    return copy


def compiled(function: F, locals: Any = None, **options: Any) -> F:
    """`function` as a kernel, under any further numba options."""
    return cast(F, Kernel(function, locals, _OPTIONS | options))


def kernel(function: F) -> F:
    """Compile `function`. A bad index is an error, as in Python."""
    return compiled(function, boundscheck=True)


def fast_kernel(function: F) -> F:
    """Compile `function` without checks on indices or division; NUMBA_BOUNDSCHECK=1 adds them."""
    return compiled(function, error_model="numpy")


def inline_kernel(function: F) -> F:
    """A `fast_kernel` for small helpers in hot loops: inlined, and unable to allocate arrays."""
    return compiled(function, error_model="numpy", forceinline=True, _nrt=False)


def is_compiled(function: object) -> bool:
    """Whether `function` is a kernel or any other numba function that runs without Python."""
    return isinstance(function, Dispatcher) and not function.targetoptions.get("forceobj")
