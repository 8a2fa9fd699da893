"""A digest of all that a kernel's machine code depends on.

numba's own cache watches one source file, so it goes stale when a helper elsewhere changes, or a
global that was read from disk. This follows the code instead: through the functions it calls and
into the values it freezes.
"""

import enum
import hashlib
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import numba
import numpy as np
from llvmlite import ir
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic

from edatui.jit.code_walk import outer_names, outer_scope

# What these hold changes only with their version, which names the cache folder.
_VERSIONED = {"numba", "numpy", "llvmlite", *sys.stdlib_module_names}
_PLAIN = (int, float, complex, str, bytes, type(None), type(...), slice, np.generic, np.dtype)
_first_seen: WeakKeyDictionary[FunctionType, str] = WeakKeyDictionary()


class OpaqueError(Exception):
    """The kernel uses something whose changes cannot be seen, so it must not be cached."""


def fingerprint(kernel: Dispatcher) -> str:
    """Call it just before compiling `kernel`."""
    reached: set[FunctionType] = set()
    content = _digest(kernel, reached)
    # numba keeps a helper's machine code, with the values that it froze, though they change later.
    for function in reached:
        if not (function.__module__ or "").startswith("edatui."):
            now = _digest(function, set())
            if _first_seen.setdefault(function, now) != now:
                raise OpaqueError(f"what {function.__name__} reads has changed")
    return content


def _digest(value: Any, seen: set[FunctionType]) -> str:
    digest = hashlib.sha256()
    for fact in _facts(value, seen):
        digest.update(fact if isinstance(fact, bytes) else repr(fact).encode())
        digest.update(b"\0")
    return digest.hexdigest()


def _facts(value: Any, seen: set[FunctionType]) -> Iterator[object]:
    if isinstance(value, enum.Enum):
        yield value.value
    elif isinstance(value, (*_PLAIN, numba.types.Type, ir.Type, ir.Constant)):
        yield type(value).__name__, str(value)
    elif isinstance(value, np.ndarray):
        yield from (value.dtype, value.shape, value.tobytes())
    elif isinstance(value, tuple | list):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from _facts(item, seen)
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_names, value.co_exceptiontable)
        yield value.co_varnames[: value.co_argcount]
        yield from _facts(value.co_consts, seen)
    elif isinstance(value, Dispatcher):
        yield sorted(value.targetoptions.items()), value.locals
        if not value._can_compile:
            yield value.nopython_signatures
        if (
            type(value).__module__.startswith("numba")
            and value.overloads
            and value.py_func not in _first_seen
        ):
            raise OpaqueError(f"{value.__name__} was compiled with values that are not known")
        yield from _facts(value.py_func, seen)
    elif isinstance(value, _Intrinsic):
        yield from _facts(value._defn, seen)
    elif isinstance(value, np.ufunc) or _home(value).partition(".")[0] in _VERSIONED:
        yield _home(value), getattr(value, "__name__", None)
    elif isinstance(value, type) and issubclass(value, tuple):
        yield value.__name__, getattr(value, "_fields", None)
    elif isinstance(value, type) and issubclass(value, enum.Enum):
        yield [(member.name, member.value) for member in value]
    elif isinstance(value, FunctionType):
        yield value.__module__, value.__name__
        if value not in seen:
            seen.add(value)
            yield from _function_facts(value, seen)
    else:
        raise OpaqueError(repr(value))


def _home(value: object) -> str:
    """The module that defines a module, class or function; nothing for other objects."""
    if isinstance(value, ModuleType):
        return value.__name__
    defined = (
        callable(value) and hasattr(value, "__qualname__") and not hasattr(value, "__wrapped__")
    )
    if defined or type(value).__module__.startswith("numpy"):
        return getattr(value, "__module__", None) or ""
    return ""


def _function_facts(function: FunctionType, seen: set[FunctionType]) -> Iterator[object]:
    yield from _facts((function.__code__, function.__defaults__), seen)
    for value in _outer_values(function.__code__, outer_scope(function)):
        yield from _facts(value, seen)


def _outer_values(code: CodeType, scope: Mapping[str, Any]) -> Iterator[object]:
    """Each global and closed-over value that `code` reads; `module.name` counts as one."""
    for name, *attributes in outer_names(code):
        if name in scope:
            value = scope[name]
            while attributes and isinstance(value, ModuleType):
                value = getattr(value, attributes.pop(0), None)
            yield value
