"""What the launcher is asked to run, and the command line that asks for the same."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from edatui.engine.options import Options
from edatui.engine.plan import make_plan
from edatui.engine.run import Run
from edatui.registry.catalog import Registry
from edatui.registry.spec import build_options

SESSION_FOLDER = Path("sessions")


@dataclass(frozen=True)
class Order:
    """Specs and limits. Several algorithms run side by side."""

    problem: str
    algorithms: tuple[str, ...]
    settings: Mapping[str, Any] = field(default_factory=dict)
    #: Demonstrations have a title and a story, and leave no session behind.
    title: str = ""
    story: str = ""

    def command_line(self, registry: Registry) -> str:
        words = ["edatui", "run", self.problem, "-a", self.algorithms[0]]
        for key, value in self.settings.items():
            words += ["-s" if key == "selection" else f"--{key}", str(value)]
        for plugin in registry.plugins:
            words += ["--plugin", str(plugin)]
        return shlex.join(words)

    def runs(self, registry: Registry) -> list[Run]:
        common = {**self.settings, "watched": True}
        common["session_folder"] = None if self.story else SESSION_FOLDER
        problem = registry.problem(self.problem)
        options = [
            build_options(Options, "run", common | {"algorithm": spec}) for spec in self.algorithms
        ]
        plans = [make_plan(registry, problem, each) for each in options]
        return [Run(plan) for plan in plans]


DEMONSTRATIONS = (
    Order(
        "trap:n=50,k=5",
        ("umda:population=4000", "ecga:population=4000"),
        {"seed": 1},
        "Why UMDA fails on a trap",
        "Each block of 5 bits is best at 11111 but slopes toward 00000. UMDA judges bits alone "
        "and slides to 0; ECGA finds the blocks and keeps them whole.",
    ),
    Order(
        "trap:n=100,k=5,shuffle=true",
        ("ecga:population=10000",),
        {"seed": 1},
        "ECGA unshuffles 20 blocks",
        "Each block's bits lie scattered. Linkage finds them; press o to sort them.",
    ),
    Order(
        "hiff:n=64",
        ("p3",),
        {"seed": 1},
        "P3 climbs a hierarchy",
        "Pairs make fours, and fours make eights. The tree learns that shape.",
    ),
    Order(
        "match",
        ("umda:population=600",),
        {"seed": 1},
        "UMDA spells a sentence",
        "More than two symbols: each colour is a letter, and each position settles on one.",
    ),
)
