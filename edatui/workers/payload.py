"""A task as bytes, with what it needs of the script that it came from."""

import functools
import io
import multiprocessing
import os
import pickle
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

import cloudpickle

from edatui.core.errors import InputError, explain
from edatui.jit.code_walk import outer_names, outer_scope

_CACHED = type(functools.cache(print))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Notes the script's own functions and classes, which travel by value."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.from_script: dict[str, Any] = {}

    def reducer_override(self, value: Any) -> Any:
        name = value.__name__ if isinstance(value, (FunctionType, type, _CACHED)) else ""
        if name and vars(sys.modules["__main__"]).get(name) is value:
            self.from_script[name] = value
        if type(value) is _CACHED and (
            name in self.from_script or "<locals>" in value.__qualname__
        ):
            return _reduce_cached(value)
        return super().reducer_override(value)


def _reduce_cached(cached: Any) -> Any:
    """pickle would send just the name of a function under `functools.cache`. It arrives empty."""
    function = cached.__wrapped__
    if cached.cache_info().currsize:
        scope = outer_scope(function)
        used = [scope.get(name) for name, *_ in outer_names(function.__code__)]
        if any(hasattr(type(value), "shuffle") for value in used):
            raise InputError(f"{function.__name__} has cached draws that a worker cannot repeat")
    return _cache, (function, cached.cache_parameters())


def _cache(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def pack(task: Callable[[Any], Any]) -> bytes:
    stream = io.BytesIO()
    script = getattr(sys.modules["__main__"], "__file__", None)
    pickle.dump((sys.argv, script, multiprocessing.get_start_method(allow_none=True)), stream)
    pickler = _Pickler(stream)
    # In a process that multiprocessing has spawned, the script goes by this name.
    if (main := sys.modules["__main__"]).__name__ == "__mp_main__":
        cloudpickle.register_pickle_by_value(main)
    try:
        pickler.dump(task)
        pickler.dump(dict(pickler.from_script))
    except Exception as error:
        raise InputError(
            f"the objective cannot be sent to workers: {explain(error)}. Make what cannot travel, "
            "such as a file, a lock or a pool, inside the objective or in a module that it imports"
        ) from None
    return stream.getvalue()


def unpack(payload: bytes) -> Any:
    """The task, in a process of its own, whose `__main__` then stands in for the script.

    A process pool that the task starts looks its functions up there by name.
    """
    stream = io.BytesIO(payload)
    sys.argv, script, start_method = pickle.load(stream)
    main = vars(sys.modules["__main__"])
    if script and os.path.isfile(script):
        main["__file__"] = script
    unpickler = pickle.Unpickler(stream)
    task = unpickler.load()
    main.update(unpickler.load())
    if start_method in multiprocessing.get_all_start_methods():
        multiprocessing.set_start_method(start_method, force=True)
    return task
