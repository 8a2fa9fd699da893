"""A function that travels to workers as its file's source, so its globals need not pickle."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edatui.core.arrays import Array
from edatui.registry.discovery import load_file


@dataclass(frozen=True)
class FileFunction:
    path: Path
    source: bytes
    name: str
    function: Callable[[Array], Any]

    def __call__(self, string: Array) -> Any:
        return self.function(string)

    def __reduce__(self) -> Any:
        return _run_again, (self.path, self.source, self.name)


def _run_again(path: Path, source: bytes, name: str) -> FileFunction:
    return FileFunction(path, source, name, getattr(load_file(path, source), name))
