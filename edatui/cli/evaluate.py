"""`edatui evaluate`."""

import dataclasses

from edatui.cli.options import Plugins, ProblemFlags
from edatui.cli.output import reserve_stdout
from edatui.core.errors import InputError


def evaluate(
    problem: str,
    string: str | None = None,
    /,
    *,
    source: ProblemFlags | None = None,
    plugins: Plugins = None,
) -> None:
    """Print the value of one string, or by how much it is infeasible.

    Args:
        problem: A spec, a file, or objective.py:function. Left out with --command.
        string: Digits, or numbers with commas; with --space, a JSON object.
    """
    stdout = reserve_stdout()

    from edatui.cli.problem import is_custom, problem_of, sense_of
    from edatui.core.text import format_value, symbols_in
    from edatui.engine.failures import objective_failure
    from edatui.engine.given import string_of
    from edatui.engine.plan import calls_of, objective_of
    from edatui.registry.catalog import Registry

    source, registry = source or ProblemFlags(), Registry(plugins or ())
    typed, string = (None, problem) if source.command and string is None else (problem, string)
    if string is None:
        raise InputError("give the string to evaluate after the problem")
    if is_custom(typed, source, registry):
        # One value needs no sense, and the string tells its own length.
        n = source.n or (None if source.space else len(symbols_in(string)))
        source = dataclasses.replace(source, n=n, maximize=not source.minimize)
    objective = objective_of(problem_of(typed, source, registry), sense_of(source))
    x = string_of(string, objective)
    call, constraint = calls_of(objective)
    what = "constraint"
    try:
        if constraint and not (violation := constraint.one(x)) <= 0:
            text = f"infeasible by {format_value(violation)}"
        else:
            what = "objective"
            text = format_value(call.one(x), digits=15)
    except (Exception, SystemExit) as error:
        raise objective_failure(what, objective, x, error) from error
    print(text, file=stdout, flush=True)
