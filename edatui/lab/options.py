"""The options of ask and tell, which are some of a run's. It imports nothing slow."""

from dataclasses import Field
from typing import Any

from edatui.engine.options import public_options


def lab_options() -> dict[str, Field[Any]]:
    return {name: public_options()[name] for name in ("algorithm", "selection", "seed", "noisy")}
