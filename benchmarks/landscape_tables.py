"""Landscapes that were measured in full, as tables with a row for each configuration.

The folder's INDEX.tsv has the columns `name`, `variables` (how many), `objectives` and `sense`.
Each NAME.csv.gz has a header, the variables' columns, and then the measured ones.
"""

import csv
import gzip
import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Table:
    name: str
    variables: list[str]
    #: The score of each configuration that has one. Larger is better.
    scores: dict[tuple[Any, ...], float]

    @cached_property
    def ascending(self) -> np.ndarray:
        return np.sort(list(self.scores.values()))

    @cached_property
    def _choices(self) -> list[list[Any]]:
        return [sorted(set(column)) for column in zip(*self.scores, strict=True)]

    def space(self, seed: int) -> dict[str, list[Any]]:
        """Numbers in their order, and text in a new order for each seed."""
        rng = np.random.default_rng([seed, 1])
        return {
            name: rng.permutation(values).tolist() if isinstance(values[0], str) else values
            for name, values in zip(self.variables, self._choices, strict=True)
        }

    def score(self, config: dict[str, Any]) -> float:
        return self.scores.get(tuple(config[name] for name in self.variables), math.nan)

    def rank(self, score: float) -> int:
        """1 for the best row. Equal rows share the better rank."""
        return 1 + len(self.scores) - int(self.ascending.searchsorted(score, "right"))


def _typed(column: tuple[str, ...]) -> list[Any]:
    try:
        return [float(cell) for cell in column]
    except ValueError:
        return list(column)


def read_tables(folder: Path) -> dict[str, Table]:
    """A table's first measured column goes by its name, and another by NAME:COLUMN."""
    tables = {}
    with (folder / "INDEX.tsv").open(encoding="utf-8") as index:
        entries = list(csv.DictReader(index, delimiter="\t"))
    for entry in entries:
        with gzip.open(folder / f"{entry['name']}.csv.gz", "rt", encoding="utf-8") as file:
            header, *rows = csv.reader(file)
        columns, n = list(map(_typed, zip(*rows, strict=True))), int(entry["variables"])
        configs = list(zip(*columns[:n], strict=True))
        for place, sense in enumerate(entry["sense"].split(","), n):
            name = entry["name"] if place == n else f"{entry['name']}:{header[place]}"
            scores = (value if sense == "max" else -value for value in columns[place])
            tables[name] = Table(name, header[:n], dict(zip(configs, scores, strict=True)))
    return tables
