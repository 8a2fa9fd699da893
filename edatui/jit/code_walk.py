"""Reading Python code objects: whose they are, and which outside values they use."""

import functools
import os
import site
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType

_LIBRARY_FOLDERS = tuple(
    os.path.realpath(folder) + os.sep
    for folder in (
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
        site.getusersitepackages(),
        str(Path(__file__).parents[1]),
    )
)


@functools.cache
def is_users_file(name: str) -> bool:
    """Whether code from this file is neither Python's, nor edatui's, nor an installed library's."""
    return not (name.startswith("<frozen") or os.path.realpath(name).startswith(_LIBRARY_FOLDERS))


def is_users(function: FunctionType) -> bool:
    """Code without a file, such as a dataclass's methods, belongs to the module that it runs in."""
    file = function.__code__.co_filename
    if file.startswith("<"):
        file = function.__globals__.get("__file__") or file
    return is_users_file(file)


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """`code`, and that of each function, class and comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)
