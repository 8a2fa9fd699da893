"""A task as bytes, with what it needs of the script that it came from."""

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


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Notes the script's own functions and classes, which travel by value."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.from_script: dict[str, Any] = {}

    def reducer_override(self, value: Any) -> Any:
        name = value.__name__ if isinstance(value, FunctionType | type) else ""
        if name and vars(sys.modules["__main__"]).get(name) is value:
            self.from_script[name] = value
        return super().reducer_override(value)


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
            f"the objective cannot be sent to workers: {explain(error)}. Open files, locks and "
            "pools cannot travel, so make them inside the objective or in a module that it imports"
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
