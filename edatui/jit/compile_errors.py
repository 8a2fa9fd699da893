"""Cuts numba's pages of error text down to the reason and the author's line."""

import dis
import linecache
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from edatui.jit.kernel import is_compiled

COMPILE_ERRORS = (NumbaError, UnsupportedBytecodeError)

_ESCAPES = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r'File "([^"]+)", line (\d+):$|Raised from (.+) \((\d+)\)', re.MULTILINE)
_RETURNED = re.compile(r"No conversion from (.+) to float64 for '\$\w*return_value")
_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")
_LIBRARIES = (Path(__file__).resolve().parents[1], Path(numba.__file__).resolve().parent)


def compile_failure(error: BaseException, kernel: Any = None) -> str:
    """`kernel` is the one that was called, if known: numba does not always name a line."""
    text = _ESCAPES.sub("", str(error))
    message = f"numba cannot compile this: {_reason(text)}"
    for name, line in _places(error, text, kernel):
        file = Path(name).resolve()
        if line and file.is_file() and not any(map(file.is_relative_to, _LIBRARIES)):
            linecache.checkcache(str(file))
            return f"{file}, line {line}: {linecache.getline(str(file), line).strip()}: {message}"
    return message


def _reason(text: str) -> str:
    lines = [line.strip() for line in text.splitlines() if line.strip() and "Failed in" not in line]
    reason = " ".join(lines[:2] if lines and lines[0].endswith(":") else lines[:1])
    if returned := _RETURNED.match(reason):
        return f"it must return a number, not {returned[1]}"
    return textwrap.shorten(reason.partition(" Raised from")[0], 300, placeholder="…")


def _places(error: BaseException, text: str, kernel: Any) -> Iterator[tuple[str, int | None]]:
    """Files and lines that may be at fault, the likeliest first."""
    if kernel and (undefined := _UNDEFINED.search(text)):
        for each in filter(is_compiled, (kernel, *kernel.py_func.__globals__.values())):
            for step in dis.get_instructions(each.__code__):
                if step.opname == "LOAD_GLOBAL" and step.argval == undefined[1] and step.positions:
                    yield each.__code__.co_filename, step.positions.lineno
    for file, line, other_file, other_line in _PLACE.findall(text):
        yield file or other_file, int(line or other_line)
    if place := getattr(error, "loc", None):
        yield place.filename, place.line
    if kernel:
        yield kernel.__code__.co_filename, kernel.__code__.co_firstlineno
