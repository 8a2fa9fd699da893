"""Wording for the ways in which a run can fail."""

import dataclasses
import inspect

from edatui.core.arrays import Array
from edatui.core.errors import EdatuiError, ObjectiveError, PluginError, explain
from edatui.core.objective import Objective
from edatui.core.text import format_string, shortened
from edatui.engine.calls import Call, inexact_integer
from edatui.engine.plan import Plan
from edatui.jit.compile_errors import COMPILE_ERRORS, compile_failure


def describe(error: BaseException) -> str:
    """One line for someone else's exception, in Python or in compiling a kernel."""
    return compile_failure(error) if isinstance(error, COMPILE_ERRORS) else explain(error)


def caused_by(failure: EdatuiError, cause: BaseException) -> EdatuiError:
    failure.__cause__ = cause
    return failure


def objective_failure(
    what: str, objective: Objective, string: Array, error: BaseException
) -> EdatuiError:
    space = objective.space
    shown = shortened(space.format(space.decode(string)) if space else format_string(string), 2000)
    return caused_by(ObjectiveError(f"the {what} failed on {shown}: {describe(error)}"), error)


def compiled_failure(plan: Plan, string: Array) -> EdatuiError:
    """A kernel's exception is lost on the way out, so call it again from Python to see it."""
    function, constraint = plan.calls
    for what, call in (("constraint", constraint), ("objective", function)):
        if call and (error := _raised_by(call, string)):
            # As plain Python it fails with a line number, if it fails in the same way.
            source = dataclasses.replace(call, function=inspect.unwrap(call.function))
            plain = _raised_by(source, string)
            cause = plain if plain and type(plain) is type(error) else error
            return objective_failure(what, plan.objective, string, cause)
    value = function.one(string)
    reason = inexact_integer(value) if isinstance(value, int) else "its partial evaluation raised"
    cause = ObjectiveError(reason)
    return objective_failure("objective", plan.objective, string, cause)


def _raised_by(call: Call, string: Array) -> Exception | None:
    try:
        call.one(string)
    except Exception as error:
        return error
    return None


def invalid_string(plan: Plan) -> EdatuiError:
    return PluginError(
        f"the algorithm {plan.algorithm.spec()} asked for a string of the wrong length, "
        "or with a symbol outside its alphabet"
    )


def malformed_view(error: Exception) -> EdatuiError:
    return caused_by(PluginError(f"its view is malformed: {error}"), error)


def algorithm_failure(plan: Plan, error: BaseException) -> EdatuiError:
    # Errors that name their own cause pass; a broken contract is the algorithm's.
    if isinstance(error, EdatuiError) and not isinstance(error, PluginError):
        return error
    reason = "it ran out of memory" if isinstance(error, MemoryError) else describe(error)
    return caused_by(PluginError(f"the algorithm {plan.algorithm.spec()} failed: {reason}"), error)
