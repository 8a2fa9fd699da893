"""What the screen shows of an analysis, as plain data.

To unpickle the analysis itself, the UI would import its solvers, and keep a key waiting.
"""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from edatui.report.analysis import Analysis

#: A smaller share would read as 0%.
_LEAST_SHARE = 0.005


class Change(NamedTuple):
    """How far one value of a variable moves the mean."""

    label: str
    change: float
    error: float
    tried: bool


class Row(NamedTuple):
    #: Several, for an interaction. That has no changes, and its interval is its share.
    names: list[str]
    share: float
    low: float
    high: float
    changes: list[Change]
    ordered: bool = False


class EffectRows(NamedTuple):
    #: Variables and interactions together, largest first.
    rows: list[Row]
    #: How many variables were left out for their small shares.
    small: int
    doubt: str | None
    fit: float | None
    crowded: bool


def rows_of(analysis: "Analysis") -> EffectRows:
    rows = []
    for one in analysis.factors:
        changes = [Change(e.label, e.change, e.error, e.trials > 0) for e in one.effects]
        rows.append(Row([one.name], one.share, one.low, one.high, changes, one.ordered))
    small = sum(row.share < _LEAST_SHARE for row in rows)
    rows += [
        Row(one.variables, one.share, one.share, one.share, []) for one in analysis.interactions
    ]
    rows = sorted((row for row in rows if row.share >= _LEAST_SHARE), key=lambda row: -row.share)
    return EffectRows(rows, small, analysis.doubt, analysis.fit, analysis.crowded)
