"""Giving each worker its own random draws, though all load the same seeded generators.

Draws at import are over before anything is reseeded, so data made from them are the same in all
workers. Data may also be drawn on first use. Where the user's code could keep a draw for later,
a generator is therefore reseeded only after the first job that has drawn from it.
"""

import dis
import functools
import gc
import pickle
import random
import time
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any

from numpy.random import BitGenerator, Generator, RandomState, SeedSequence

from edatui.jit.code_walk import is_users, nested_code

_KINDS = (BitGenerator, RandomState, SeedSequence, random.Random)
_CACHES = (functools.cached_property, type(functools.cache(print)))
_STORES = {"STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR", "STORE_SUBSCR", "STORE_SLICE"}
_STORING_CALLS = {"append", "extend", "insert", "add", "update", "setattr", "__setattr__"}
#: Code that names one of these may keep a draw, or replay a generator, with no branch of its own.
_KEEPING_NAMES = {"setdefault", "defaultdict", "copy", "deepcopy", "state", "get_state", "getstate"}
#: Methods that store on every call, or that a dataclass generates.
_NOT_LAZY = {"__init__", "__post_init__", "__setattr__", "__repr__"}
#: Looking at the generators takes at most one part in this many of a worker's time.
_CHECK_SHARE = 20


class Generators:
    """Watches every generator in the process. `pause` keeps a search for them off a job's clock."""

    def __init__(self, pause: Callable[[bool], None]) -> None:
        self._pause = pause
        self._first_job = True
        self._next_check = 0.0
        #: By id, each generator that is yet to be reseeded, and its state when it was found.
        self._watched: dict[int, tuple[Any, bytes]] = {}
        objects = gc.get_objects()
        self._watch(objects)
        if not _may_keep_draws(objects):
            # A seed sequence that is only read gives the same draws on each call, as it should.
            self._reseed_where(lambda generator, _: not isinstance(generator, SeedSequence))

    def after_job(self) -> None:
        started = time.perf_counter()
        if started >= self._next_check:
            self._reseed_where(lambda generator, state: _state(generator) != state)
            self._next_check = started + _CHECK_SHARE * (time.perf_counter() - started)
        if self._first_job:
            # That job may have imported a module, or seeded a generator, on first use.
            self._pause(True)
            self._watch(gc.get_objects())
            self._pause(False)
            self._first_job, self._next_check = False, 0.0

    def _watch(self, objects: list[Any]) -> None:
        kinds = {kind for kind in set(map(type, objects)) if issubclass(kind, _KINDS)}
        kinds = {kind for kind in kinds if not issubclass(kind, random.SystemRandom)}
        self._watched = {id(each): (each, _state(each)) for each in objects if type(each) in kinds}

    def _reseed_where(self, test: Callable[[Any, bytes], bool]) -> None:
        for key in [key for key, watched in self._watched.items() if test(*watched)]:
            _reseed(self._watched.pop(key)[0])


def _state(generator: Any) -> bytes:
    if isinstance(generator, random.Random):
        return pickle.dumps(generator.getstate())
    if isinstance(generator, RandomState):
        return pickle.dumps(generator.get_state(legacy=False))
    return pickle.dumps(generator.state)


def _reseed(generator: Any) -> None:
    """In place and from the system's entropy, so that every reference to it is served."""
    if isinstance(generator, random.Random):
        generator.seed()
    elif isinstance(generator, RandomState):
        # Beside its bit generator, it holds the second of each pair of normal draws.
        generator.set_state(type(generator._bit_generator)().state)  # type: ignore[arg-type]
    elif isinstance(generator, SeedSequence):
        SeedSequence.__init__(generator)
    else:
        generator.state = type(generator)().state


def _may_keep_draws(objects: list[Any]) -> bool:
    """Whether any of the user's functions is cached, or stores something on some calls only."""
    suspects: dict[int, bool] = {}

    def is_suspect(function: Any) -> bool:
        if type(function) is not FunctionType:
            return False
        if id(scope := function.__globals__) not in suspects:
            # An installed package may be the objective too, if it has a generator of its own.
            own = (Generator, RandomState, random.Random)
            has_own = any(type(value) in own for value in scope.values())
            suspects[id(scope)] = has_own and scope.get("__name__") != "random"
        return suspects[id(scope)] or is_users(function)

    def may_keep(each: Any) -> bool:
        if type(each) in _CACHES:
            return is_suspect(getattr(each, "__wrapped__", None) or getattr(each, "func", None))
        if type(each) is not FunctionType or each.__name__ in _NOT_LAZY:
            return False
        if is_suspect(each):
            return any(map(_may_keep, nested_code(each.__code__)))
        # Another library's decorator may be a cache too.
        return is_suspect(getattr(each, "__wrapped__", None))

    return any(map(may_keep, objects))


def _may_keep(code: CodeType) -> bool:
    operations = {step.opname for step in dis.get_instructions(code)}
    branches = any("_IF_" in name or name == "CHECK_EXC_MATCH" for name in operations)
    stores = operations & _STORES or _STORING_CALLS.intersection(code.co_names)
    return bool((branches and stores) or _KEEPING_NAMES.intersection(code.co_names))
