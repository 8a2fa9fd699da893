"""The user's own objective as a problem: a function, a function in a file, or a program."""

import dataclasses
import functools
import inspect
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import SkipValidation

from edatui.core.component import Problem
from edatui.core.errors import InputError, explain, unknown_name
from edatui.core.objective import Objective
from edatui.engine.code_digest import code_digest
from edatui.engine.constraints import Constraints, one_constraint
from edatui.evaluator.function_handle import takes_data
from edatui.jit.kernel import is_compiled
from edatui.registry.discovery import load_file
from edatui.workers.command import Command
from edatui.workers.file_function import FileFunction
from edatui.workers.placeholders import parse_command

CONSTRAINED = " under a constraint"


class Custom(Problem):
    """A ready objective. Its `label` is shown; a resumed run must have the same `key`."""

    name = "function"

    given: SkipValidation[Any]
    label: str
    key: str

    def objective(self) -> Objective:
        objective: Objective = self.given
        return objective

    def spec(self) -> str:
        return self.label

    def identity(self) -> str:
        return self.key + (CONSTRAINED if self.given.constraint is not None else "")

    def code_digest(self) -> str:
        """Changes when the objective's code or a constraint's is edited."""
        functions, constraint = [self.given.function], self.given.constraint
        if constraint is not None:
            functions += (
                constraint.functions if isinstance(constraint, Constraints) else [constraint]
            )
        return " ".join(map(code_digest, functions))


def _custom(objective: Objective, label: str, key: str) -> Problem:
    for function in filter(None, (objective.function, objective.constraint)):
        if is_compiled(function) and objective.space and not objective.data:
            raise InputError(
                "a compiled function cannot take a configuration; call it from a plain one"
            )
        if takes_data(function) and not (objective.data or is_compiled(function)):
            second = list(inspect.signature(function).parameters)[1]
            if second != "data":
                name = getattr(function, "__name__", label)
                if objective.space:
                    raise InputError(
                        f"{name} is given one dict of all the variables: "
                        f"take that as its only argument, or give {second} a default"
                    )
                raise InputError(f"{name} is given just the string: give {second} a default")
    return Custom(given=objective, label=label, key=key)


def function_problem(objective: Objective) -> Problem:
    # Names say little of lambdas and wrappers: the code's digest and a few values tell two apart.
    function = objective.function
    return _custom(
        objective=objective,
        label=getattr(function, "__name__", type(function).__name__),
        key="function",
    )


def command_problem(
    text: str, constraints: Sequence[str] = (), allowed: Sequence[str] = (), **facts: Any
) -> Problem:
    """Each rule is a `file.py:name`, and `facts` are the Objective's: n, sense, alphabet."""
    if not text.strip():
        raise InputError("the command is empty")
    draft = Objective(print, constraint=rules_at(constraints, allowed), **facts)
    pieces = parse_command(text, draft.space) if draft.space else None
    objective = dataclasses.replace(draft, function=Command(text, int(draft.sizes.max()), pieces))
    return _custom(objective=objective, label=text, key=f"command {text}")


def file_problem(
    reference: str, constraints: Sequence[str] = (), allowed: Sequence[str] = (), **facts: Any
) -> Problem:
    """The function at `file.py:name`. Each rule is such a reference, or a name in that file."""
    run_once = functools.cache(_run_file)
    function = _function_at(reference, run_once)
    path, _, name = reference.rpartition(":")
    objective = Objective(
        function, constraint=_rules(constraints, allowed, path, run_once), **facts
    )
    return _custom(objective=objective, label=reference, key=f"function {name}")


def rules_at(constraints: Sequence[str], allowed: Sequence[str]) -> Any:
    """The one constraint for some rules, each a `file.py:name`."""
    return _rules(constraints, allowed, "", _run_file)


def _rules(constraints: Sequence[str], allowed: Sequence[str], path: str, run_file: Any) -> Any:
    def function(name: str) -> Any:
        return _function_at(name if ":" in name else f"{path}:{name}", run_file)

    return one_constraint(list(map(function, constraints)), list(map(function, allowed)))


def _run_file(path: Path) -> tuple[bytes, dict[str, Any]]:
    if not os.path.isfile(path):
        raise InputError(f"there is no file {path}")
    try:
        source = path.read_bytes()
        return source, vars(load_file(path.resolve(), source))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {path}: {explain(error)}") from error


def _function_at(reference: str, run_file: Any) -> Any:
    file, _, name = reference.rpartition(":")
    if not file:
        raise InputError(f"name the function's file too, as in objective.py:{name}")
    path = Path(file)
    source, names = run_file(path)
    function = names.get(name)
    if not callable(function):
        known = [key for key, value in names.items() if callable(value) and key[0] != "_"]
        raise InputError(f"{path}: {unknown_name('function', name, known)}")
    if is_compiled(function) or takes_data(function):
        return function
    return FileFunction(path.resolve(), source, name, function)
