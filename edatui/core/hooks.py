"""The hooks through which every component, built in or not, is registered."""

import importlib
import pkgutil
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

import pluggy

if TYPE_CHECKING:
    from edatui.core.algorithm import Algorithm
    from edatui.core.component import Problem, Selection

T = TypeVar("T")

hookimpl = pluggy.HookimplMarker("edatui")
_hookspec = pluggy.HookspecMarker("edatui")


@_hookspec
def edatui_algorithms() -> Iterable[type["Algorithm"]]:
    """Subclasses of `Algorithm`."""
    return ()


@_hookspec
def edatui_problems() -> Iterable[type["Problem"]]:
    """Subclasses of `Problem`, file formats included."""
    return ()


@_hookspec
def edatui_selections() -> Iterable[type["Selection"]]:
    """Subclasses of `Selection`."""
    return ()


@_hookspec
def edatui_panels() -> Iterable[type]:
    """Subclasses of `Panel`. Called only when a UI opens, so import them inside the hook."""
    return ()


def components_in(package: str, base: type[T]) -> list[type[T]]:
    """Each named subclass of `base` that a module of `package` defines."""
    found = []
    for entry in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        for value in vars(importlib.import_module(entry.name)).values():
            defined_here = isinstance(value, type) and value.__module__ == entry.name
            if defined_here and issubclass(value, base) and "name" in vars(value):
                found.append(value)
    return found
