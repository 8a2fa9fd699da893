"""A user's source file as syntax: where a function is defined, and what assigns each name."""

import ast
import functools
import linecache
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType
from typing import Any

from edatui.jit.code_walk import nested_code

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_LITERAL_PARTS = (ast.Constant, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)
#: What says nothing of the values that code computes. Decorators are seen in what they return.
_IGNORED_FIELDS = {"annotation", "returns", "type_comment", "kind", "ctx", "decorator_list"}
CONSTRUCTORS = ("__init__", "__post_init__")


class Scope:
    """A module, class or function, with what binds each of its names."""

    def __init__(self, node: ast.AST, outer: "Scope | None") -> None:
        self.node, self.outer = node, outer
        #: An assigned expression, a parameter, an import, or None for anything else, as a loop.
        self.bindings: defaultdict[str, list[ast.AST | None]] = defaultdict(list)

    def home_of(self, name: str) -> "Scope":
        """The scope, from this one outwards, that binds `name`; else the module."""
        return self if name in self.bindings or not self.outer else self.outer.home_of(name)

    def is_literal(self, node: ast.AST | None, inside: frozenset[str] = frozenset()) -> bool:
        """Whether a binding is made only of written-out constants."""
        if isinstance(node, ast.Name):
            home = self.home_of(node.id)
            bound = [] if node.id in inside else home.bindings.get(node.id, [])
            return bool(bound) and all(home.is_literal(b, inside | {node.id}) for b in bound)
        if isinstance(node, _LITERAL_PARTS):
            return all(self.is_literal(part, inside) for part in ast.iter_child_nodes(node))
        return isinstance(node, ast.Load)


class SourceTree:
    def __init__(self, source: str | bytes) -> None:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
            self._codes = set(nested_code(compile(tree, "", "exec", dont_inherit=True)))
        self.module = Scope(tree, None)
        self._scopes: list[Scope] = []
        #: Names and attributes that running code assigns to: state, not constants.
        self.reassigned: set[str] = set()
        self._visit(tree, self.module, None)

    def _visit(self, node: ast.AST, scope: Scope, assigned: ast.AST | None) -> None:
        if isinstance(node, ast.Global | ast.Nonlocal):
            self.reassigned.update(node.names)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            if getattr(scope.node, "name", "") not in CONSTRUCTORS:
                self.reassigned.add(node.attr)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            scope.bindings[node.id].append(assigned)
        elif isinstance(node, ast.arg):
            scope.bindings[node.arg].append(node)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                scope.bindings[alias.asname or alias.name].append(
                    ast.ImportFrom(node.module, [alias], node.level)
                )
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            assigned = node.value
        elif isinstance(node, _SCOPES):
            self._scopes.append(scope := Scope(node, scope))
        if not isinstance(node, ast.Assign | ast.AnnAssign | ast.Tuple | ast.List):
            assigned = None
        for child in ast.iter_child_nodes(node):
            self._visit(child, scope, assigned)

    def function_of(self, code: CodeType) -> Scope | None:
        """Where `code` is defined; None if the file has changed since it was run."""
        if code not in self._codes:
            return None
        found = [s for s in self._scopes if isinstance(s.node, Function) and _defines(s.node, code)]
        return found[-1] if found else None

    def class_named(self, name: str) -> Scope | None:
        classes = (s for s in self._scopes if isinstance(s.node, ast.ClassDef))
        return next((s for s in classes if getattr(s.node, "name", "") == name), None)


def _defines(node: Function, code: CodeType) -> bool:
    if not isinstance(node, ast.Lambda):
        first = min(part.lineno for part in (node, *node.decorator_list))
        return (node.name, first) == (code.co_name, code.co_firstlineno)
    if ("<lambda>", node.lineno) != (code.co_name, code.co_firstlineno):
        return False
    # One line may hold several lambdas.
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    return any(
        ((line, column), (last_line, last_column)) == (start, end)
        for line, last_line, column, last_column in code.co_positions()
    ) or all(
        start <= (line or 0, column or 0) <= end
        for line, _, column, last_column in code.co_positions()
        if last_column
    )


def tree_of(file: str, scope: Mapping[str, Any]) -> SourceTree | None:
    """The source of a file, or of a notebook's cell, whose globals are `scope`."""
    try:
        # Not through linecache, which misses an edit that keeps the file's size and time.
        return parsed(Path(file).read_bytes())
    except OSError:
        return parsed("".join(linecache.getlines(file, dict(scope))))


@functools.lru_cache(maxsize=64)
def parsed(source: str | bytes) -> SourceTree | None:
    try:
        return SourceTree(source) if source else None
    except (SyntaxError, ValueError, RecursionError):
        return None


def words_of(node: Any) -> Iterator[str]:
    """Syntax without its positions, docstrings and annotations, alike in all Python versions."""
    if isinstance(node, list):
        for item in node:
            if not (isinstance(item, ast.Expr) and isinstance(item.value, ast.Constant)):
                yield from words_of(item)
    elif isinstance(node, ast.Constant):
        yield ascii(node.value)
    elif isinstance(node, ast.AST):
        yield f"{type(node).__name__}("
        for field, value in ast.iter_fields(node):
            if field not in _IGNORED_FIELDS and value not in (None, []):
                yield field
                yield from words_of(value)
        yield ")"
    else:
        yield ascii(node)
