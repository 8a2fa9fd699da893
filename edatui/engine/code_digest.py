"""A digest of a user's objective, by which resuming tells that it was edited.

It covers the syntax of the user's own functions that the objective reaches, and the constants that
they read. A false alarm refuses a resume, so all that may be state, or may differ between
processes, is left out. So are the arguments of a factory or a partial, such as a log's name or a
pause; where they matter, the values show it. A computed value counts by its expression.
"""

import ast
import dis
import functools
import hashlib
import inspect
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from edatui.engine.source_tree import (
    CONSTRUCTORS,
    Function,
    Scope,
    SourceTree,
    parsed,
    tree_of,
    words_of,
)
from edatui.jit.code_walk import is_users, is_users_file, nested_code, outer_names, outer_scope
from edatui.workers.command import Command
from edatui.workers.file_function import FileFunction

#: A number this close to the time of day is taken for a reading of the clock.
_CLOCK_SECONDS = 30 * 24 * 3600


def code_digest(function: Callable[..., Any]) -> str:
    walk = _Walk()
    walk.value("", function)
    walk.attributes()
    return hashlib.sha256(ascii(sorted(walk.facts)).encode()).hexdigest()[:32]


class _Walk:
    def __init__(self) -> None:
        #: Each is a name, and a text that stands for what it names.
        self.facts: set[tuple[str, str]] = set()
        self._seen: dict[object, object] = {}
        self._trees: dict[str, SourceTree | None] = {}
        #: The user's classes and their instances, and the attributes that any code reached names.
        self._owners: list[Any] = []
        self._attributes = {"__call__", "__getitem__", *CONSTRUCTORS}
        self._reassigned: set[str] = set()

    def _is_new(self, key: object, keep_alive: object = None) -> bool:
        new = key not in self._seen
        self._seen[key] = keep_alive
        return new

    def _tree(self, file: str | None, names: Mapping[str, Any]) -> SourceTree | None:
        if file and file not in self._trees:
            self._trees[file] = tree_of(file, names)
        if tree := self._trees.get(file or ""):
            self._reassigned |= tree.reassigned
        return tree

    def value(self, name: str, value: Any, constants: bool = True) -> None:
        """Take in the code that `value` holds and, if `constants`, its constants."""
        kind = type(value)
        if (text := _constant(value)) is not None:
            if constants:
                self.facts.add((name, text))
        elif issubclass(kind, tuple):
            for index, item in enumerate(value):
                self.value(f"{name}[{index}]", item, constants)
        elif not self._is_new((id(value), name if kind is FunctionType else ""), value):
            return
        elif kind is Command:
            self.facts.add((name, value.text))
        elif kind is FileFunction:
            self._trees[str(value.path)] = parsed(value.source)
            self.value(name, value.function)
        elif issubclass(kind, functools.partial):
            self.value(name, value.func)
            for key, item in (*enumerate(value.args), *value.keywords.items()):
                self.value(f"{name}({key})", item, constants=False)
        elif kind is MethodType:
            self.value(name, value.__func__)
            self.value(name, value.__self__)
        elif kind is FunctionType and is_users(value):
            self._function(name, value)
        elif _users_classes(value):
            self._owners.append(value)
        elif inner := _wrapped(value):
            self.value(name, inner)
        elif not name:
            self.facts.add((name, getattr(value, "__name__", kind.__name__)))

    def _function(self, name: str, function: FunctionType) -> None:
        code, names = function.__code__, outer_scope(function)
        tree = self._tree(code.co_filename, function.__globals__)
        scope = tree.function_of(code) if tree else None
        defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        for each in nested_code(code):
            self._attributes.update(each.co_names)
            self._reassigned.update(_stored_names(each, code))
        if scope and scope.outer and isinstance(node := scope.node, Function):
            self.facts.add((name, " ".join(words_of([node.args, node.body]))))
            written = filter(None, [*node.args.defaults, *node.args.kw_defaults])
            for index, (default, value) in enumerate(zip(written, defaults, strict=False)):
                self.value(f"{name}={index}", value, scope.outer.is_literal(default))
                self._expression(default, scope.outer, names)
        else:
            self.facts.add((name, " ".join(_bytecode_words(code))))
            self.value(f"{name}=", tuple(defaults))
        for dotted in outer_names(code):
            if scope is None and dotted[0] in code.co_freevars:
                self.value(dotted[0], names.get(dotted[0]), constants=False)
            else:
                self._name(dotted, scope and scope.outer, names)

    def _name(self, dotted: list[str], scope: Scope | None, names: Mapping[str, Any]) -> None:
        """Take in what a name stands for in `scope`, whose values are `names`."""
        name, *rest = dotted
        if name in self._reassigned:
            return
        value = names.get(name)
        if type(value) is ModuleType:
            if rest and (file := vars(value).get("__file__")) and is_users_file(file):
                tree = self._tree(file, vars(value))
                self._name(rest, tree.module if tree else None, vars(value))
            return
        home = scope and scope.home_of(name)
        bindings = home.bindings.get(name, []) if home else []
        if not self._is_new((name, id(home), id(value)), value):
            return
        literal = all(home and home.is_literal(binding) for binding in bindings)
        if name in names:
            self.value(name, value, literal and not name.startswith("__"))
        for binding in bindings if home and not literal else ():
            if isinstance(binding, ast.ImportFrom):
                package = names.get("__package__") or ""
                parents = package.rsplit(".", binding.level - 1)[:1] if binding.level else []
                module = sys.modules.get(".".join(filter(None, [*parents, binding.module])))
                self._name(["", binding.names[0].name], None, {"": module})
            elif home and isinstance(binding, ast.expr):
                self.facts.add((name, " ".join(words_of(binding))))
                self._expression(binding, home, names)

    def _expression(self, node: ast.expr, scope: Scope, names: Mapping[str, Any]) -> None:
        for part in ast.walk(node):
            if isinstance(part, ast.Name):
                self._name([part.id], scope, names)
            elif isinstance(part, ast.Attribute) and isinstance(part.value, ast.Name):
                self._name([part.value.id, part.attr], scope, names)

    def attributes(self) -> None:
        """Take in those attributes of the user's objects that the code names, until none is new."""
        while pending := [
            (owner, name)
            for owner in self._owners
            for name in sorted(self._attributes)
            if self._is_new((id(owner), ".", name))
        ]:
            for owner, name in pending:
                self._attribute(owner, name)

    def _attribute(self, owner: Any, name: str) -> None:
        classes = _users_classes(owner)
        for kind in classes:
            module = vars(sys.modules.get(kind.__module__, sys))
            tree = self._tree(module.get("__file__"), module)
            if name in vars(kind):
                scope = tree.class_named(kind.__name__) if tree else None
                # A dataclass writes its own constructor, differently in each Python version.
                if name != "__init__" or "__dataclass_fields__" not in vars(kind):
                    self._name([name], scope, {**module, name: vars(kind)[name]})
        if name not in self._reassigned and not any(name in vars(kind) for kind in classes):
            self.value(name, inspect.getattr_static(owner, name, None), constants=False)


def _users_classes(value: Any) -> list[type]:
    """The user's own among the classes that `value` is, or is an instance of, and their bases."""

    def is_own(kind: type) -> bool:
        module = sys.modules.get(kind.__module__)
        if file := getattr(module, "__file__", None):
            return is_users_file(file)
        return any(type(item) is FunctionType and is_users(item) for item in vars(kind).values())

    return list(filter(is_own, (value if issubclass(type(value), type) else type(value)).__mro__))


def _wrapped(value: Any) -> Any:
    """The function inside a decorator's result, a numba function, a property or the like."""
    if type(value) in (property, functools.cached_property):
        return getattr(value, "fget", None) or value.func
    if type(value) in (staticmethod, classmethod):
        return value.__func__
    return inspect.getattr_static(value, "__wrapped__", None) or inspect.getattr_static(
        value, "pyfunc", None
    )


def _constant(value: Any) -> str | None:
    """The text of an immutable value, unless it looks like a path, a process id or the time."""
    if issubclass(type(value), np.number | np.bool_):
        value = value.item()
    if type(value) is frozenset:
        return ascii(sorted(filter(None, map(_constant, value))))
    if type(value) in (int, float):
        now = time.time()
        if value == os.getpid() or now - _CLOCK_SECONDS < value <= now:
            return None
    elif type(value) is str:
        if PurePath(value).anchor:
            return None
    elif type(value) not in (bool, complex, bytes, range, type(None)):
        return None
    return hex(value) if type(value) is int else ascii(value)


def _stored_names(code: CodeType, outermost: CodeType) -> Iterable[str]:
    """The globals, closed-over names and attributes to which `code` assigns."""
    for step in dis.get_instructions(code):
        if (
            step.opname == "STORE_GLOBAL"
            or (step.opname == "STORE_DEREF" and step.argval in outermost.co_freevars)
            or (step.opname == "STORE_ATTR" and code.co_name not in CONSTRUCTORS)
        ):
            yield step.argval


def _bytecode_words(code: CodeType) -> Iterator[str]:
    """For code without source. Padding and jump distances depend on the layout of its lines."""
    yield ascii(code.co_varnames[: code.co_argcount])
    steps = [s for s in dis.get_instructions(code) if s.opname not in ("NOP", "EXTENDED_ARG")]
    for step in steps:
        yield step.opname
        if step.opcode in dis.hasjrel:
            yield str(sum(other.offset < step.argval for other in steps))
        elif step.opcode not in dis.hasconst:
            yield ascii(step.argval)
        elif isinstance(constant := code.co_consts[step.arg or 0], CodeType):
            yield from _bytecode_words(constant)
        else:
            yield _constant(constant) or ascii(constant)
