"""A study's options, declared once, as a run's are."""

from dataclasses import Field, dataclass
from pathlib import Path
from typing import Any

from edatui.core.errors import InputError
from edatui.core.limits import MAX_POPULATION, MAX_POSITIONS
from edatui.engine.options import Options, option, public_options

MAX_RUNS = 1_000_000
#: The options of a run that a study takes too. Its limits hold for each run.
_OF_RUNS = ("selection", "noisy", "keep_going", "budget", "time", "target", "workers", "scheduler")


@dataclass(frozen=True, kw_only=True)
class StudyOptions(Options):
    sizes: tuple[int, ...] = option(
        "Grid",
        "Numbers of positions, such as 50,100,200. Default: each problem's own.",
        (),
        typed=str | None,
    )
    seeds: int = option(
        "Grid", "Runs for each problem, size and algorithm. Default: 11.", 11, ge=1, le=MAX_RUNS
    )
    seed: int = option(
        "Grid", "The first run's seed; the others count on from it. Default: 1.", 1, ge=0, lt=2**62
    )
    bisect: bool = option(
        "Grid",
        "Find the smallest population that solves all seeds, then measure it on fresh ones.",
        False,
    )
    populations: tuple[int, ...] = option(
        "Grid",
        "Populations to try, such as 20,40,80, for each algorithm whose spec sets none.",
        (),
        typed=str | None,
    )
    output: Path | None = option(
        "Grid",
        "A folder for tables, plots and IOHprofiler data. The same command continues it.",
        flags=("--output", "-o"),
    )

    def __post_init__(self) -> None:
        for name, most in (("sizes", MAX_POSITIONS), ("populations", MAX_POPULATION)):
            for number in getattr(self, name):
                if not 1 <= number <= most:
                    raise InputError(f"{name}={number}: should be from 1 to {most:,}")


def study_options() -> dict[str, Field[Any]]:
    declared = public_options(StudyOptions).items()
    return {k: v for k, v in declared if k in _OF_RUNS or v.metadata["group"] == "Grid"}
