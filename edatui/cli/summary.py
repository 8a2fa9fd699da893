"""A result, for people."""

import json
import os
from pathlib import Path

from edatui.core.arrays import Ints
from edatui.core.result import Result
from edatui.core.text import format_string, format_value, printable

#: A configuration is wrapped to fit 80 columns beside the keys.
_LINE_WIDTH = 64
_STOPS = {
    "target": "reached the target",
    "budget": "spent the budget",
    "time": "ran out of time",
    "patience": "ran out of patience",
    "callback": "stopped by the callback",
    "converged": "converged",
    "exhausted": "saw every string",
    "interrupted": "interrupted",
    "error": "failed",
}


def summary(result: Result) -> str:
    rows = {"problem": result.problem, "algorithm": f"{result.algorithm}, seed {result.seed}"}
    rows["value"] = _value(result)
    if result.best is not None:
        rows["best" if result.feasible else "nearest"] = _shown(result, result.best)
    for key, detail in result.details.items():
        rows.setdefault(
            key, detail if isinstance(detail, str) else json.dumps(detail, ensure_ascii=False)
        )
    rows["evaluations"] = _evaluations(result)
    if result.stop == "open":
        rows["trials"] = trial_counts(result)
    else:
        rows["stop"] = f"{_STOPS[result.stop]} after {result.seconds:,.3f} s"
    if result.session:
        rows["session"] = result.session.removeprefix(f"{Path.cwd()}{os.sep}")
    width = max(map(len, rows)) + 2
    lines = (
        f"{key:<{width}}{text}".replace("\n", "\n" + " " * width) for key, text in rows.items()
    )
    return printable("\n".join(lines))


def trial_counts(result: Result) -> str:
    states = sorted(result.trials.states().items())
    return ", ".join(f"{count:,} {state}" for state, count in states) or "none yet"


def _shown(result: Result, string: Ints) -> str:
    if result.space is None:
        return format_string(string, int(result.alphabet.max()))
    lines = [""]
    for name, text in result.space.texts(string).items():
        if lines[-1] and len(lines[-1]) + len(name + text) >= _LINE_WIDTH:
            lines.append("")
        lines[-1] += f"{name}={text} "
    return "\n".join(line.rstrip() for line in lines)


def _value(result: Result) -> str:
    if result.violation is not None:
        return f"none: no feasible string (the nearest misses by {format_value(result.violation)})"
    if result.value is None:
        return "none: no string got a value"
    notes = ["maximised" if result.sense == "max" else "minimised"]
    if result.noisy:
        draws = f"the mean of {result.samples} draws" if result.samples > 1 else "a single draw"
        error = result.value_error
        notes.append(f"noisy: {draws}" + ("" if error is None else f", standard error {error:.2g}"))
    return f"{format_value(result.value)} ({'; '.join(notes)})"


def _evaluations(result: Result) -> str:
    notes = {
        "best at {:,}": result.best_at,
        "{:,} failed": result.failed_evaluations,
        "extra calls: {:,}": result.extra_calls,
    }
    said = "; ".join(text.format(count) for text, count in notes.items() if count)
    return f"{result.evaluations:,} ({said})" if said else f"{result.evaluations:,}"
