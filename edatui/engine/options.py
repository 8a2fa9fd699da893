"""A run's options, declared once. Python's keywords and the command line's flags follow from them.

The command line reads this for its help, so it imports nothing slow.
"""

import dataclasses
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

_SECONDS: dict[str, Any] = {"gt": 0, "lt": 1e12}
#: The group of options that have no flag.
PYTHON_ONLY = "Python"


def option(
    group: str,
    help: str,
    default: Any = None,
    *,
    typed: Any = None,
    flags: tuple[str, ...] = (),
    **bounds: float,
) -> Any:
    """A field that users can set. `typed` is its type on the command line, if that is another."""
    facts = {"group": group, "help": help, "typed": typed, "flags": flags}
    return dataclasses.field(default=default, metadata=facts | bounds)


@dataclass(frozen=True, kw_only=True)
class Options:
    """Make it with `registry.spec.build_options`, which names each bad value."""

    __pydantic_config__ = {"extra": "forbid", "allow_inf_nan": False}  # noqa: RUF012

    algorithm: Any = option(
        "Search",
        "A spec, such as ecga:population=2000. Default: auto.",
        typed=str | None,
        flags=("--algorithm", "-a"),
    )
    selection: Any = option(
        "Search",
        "A spec, such as tournament:size=8, for an algorithm that selects.",
        typed=str | None,
        flags=("--selection", "-s"),
    )
    seed: int | None = option(
        "Search", "Makes the run repeatable. Default: drawn and reported.", ge=0, lt=2**63
    )
    initial: Any = option(
        "Search",
        "Strings or configurations to start from. The result is never worse than they are.",
        typed=list[str] | None,
    )
    known: Any = option(
        "Search",
        "Earlier measurements, which cost no budget: a table with each variable and value.",
        typed=Path | None,
    )
    value: str | None = option(
        "Search", "The column of known that holds the value. Default: value."
    )
    noisy: bool = option("Search", "The objective gives other values for the same string.", False)
    keep_going: bool = option(
        "Search",
        "An exception or a non-zero exit makes a failed trial, and the run goes on.",
        False,
    )
    timeout: float | None = option(
        "Search",
        "Seconds for one evaluation. One that takes longer is ended and fails.",
        **_SECONDS,
    )
    budget: int | None = option("Limits", "Stop after this many evaluations.", ge=1, le=10**18)
    time: float | None = option("Limits", "Stop after this many seconds of search.", **_SECONDS)
    target: float | Literal["none"] | None = option(
        "Limits",
        "Stop at this value; with none, run on past any. Default: the known optimum.",
        typed=str | None,
    )
    patience: int | None = option(
        "Limits", "Stop after this many evaluations with no gain.", ge=1, le=10**18
    )
    callback: Callable[[Any], object] | None = option(
        PYTHON_ONLY,
        "Called after each trial with one argument, which has id, config and value. "
        "If it returns True, the run stops.",
    )
    workers: int = option("Workers", "Local processes to share the work.", 1, ge=1, le=1024)
    scheduler: str | None = option(
        "Workers", "The address of a Dask scheduler whose workers share it instead."
    )
    batch: int | None = option(
        "Workers",
        "Propose this many and wait for all: the same run on any number of workers.",
        ge=1,
        le=10_000,
    )
    session: Path | None = option(
        "Session", "A new file to record into. The command line makes one in sessions/ by default."
    )
    resume: Path | None = option(
        "Session",
        "A session to continue. It gives the space, the sense and the limits, if they are "
        "left out; the budget is the total.",
    )
    changed: bool = option(
        "Session",
        "With resume: the objective was mended. Failed trials are tried again, and the best ones "
        "are measured again.",
        False,
    )

    progress: bool = option(
        PYTHON_ONLY, "After two seconds, show a bar in a terminal or a notebook.", True
    )

    #: Overrides the problem's own.
    sense: Literal["max", "min"] | None = None
    #: With no `session`, a folder in which to make one with a name of its own.
    session_folder: Path | None = None
    #: Whether a UI shows it: it is then recorded even with no file, and has no default budget.
    watched: bool = False

    def __post_init__(self) -> None:
        # Absolute, since an objective may change the working folder.
        for name in ("session", "resume", "session_folder"):
            if path := getattr(self, name):
                object.__setattr__(self, name, Path(os.path.expanduser(path)).absolute())


def public_options(kind: type[Options] = Options) -> dict[str, dataclasses.Field[Any]]:
    return {field.name: field for field in dataclasses.fields(kind) if field.metadata}
