"""The report of a run, and its forms."""

import dataclasses
import importlib.util
import json
from dataclasses import dataclass

import numpy as np

from edatui.core.errors import InputError
from edatui.core.result import strict
from edatui.report.findings import Findings, findings_of
from edatui.report.forms.terminal import as_text
from edatui.report.forms.wording import sections_of
from edatui.report.history import History
from edatui.report.model.fitting import Fitted, fit_trials


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Report(Findings):
    """What the trials show. It prints as text, and a notebook shows it with plots."""

    _history: History
    _fitted: Fitted | None

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str | None:
        if not can_plot():
            return None
        from edatui.report.forms.page import as_html

        return as_html(self, self._history, self._fitted, whole_page=False)

    def to_text(self, width: int = 80) -> str:
        return as_text(sections_of(self, self._history), width)

    def to_html(self) -> str:
        """One page that needs no other file and no network."""
        require_plots()
        from edatui.report.forms.page import as_html

        return as_html(self, self._history, self._fitted, whole_page=True)

    def to_json(self) -> str:
        """One object of strict JSON, with a key for each attribute."""
        space = self._history.result.space
        stored = space.stored if space else dict
        data = {field.name: getattr(self, field.name) for field in dataclasses.fields(Findings)}
        data["factors"] = list(map(dataclasses.asdict, self.factors))
        data["changes"] = self.changes and stored(self.changes)
        for key in ("best", "baseline", "changed"):
            data[key] = data[key] and vars(data[key]) | {"config": stored(data[key].config)}
        for key in ("failures", "time", "outlook"):
            data[key] = data[key] and dataclasses.asdict(data[key])
        return json.dumps(strict(data), allow_nan=False)


def report_of(history: History) -> Report:
    if not len(history.trials):
        raise InputError(f"there are no trials to report on: {_why_none(history)}")
    layout, groups = history.naming.layout, history.result.groups or ()
    model = fit_trials(history.trials.strings, history.values, layout, groups)
    fitted = model if isinstance(model, Fitted) else None
    # The difference of two huge values is rightly infinite.
    with np.errstate(over="ignore", invalid="ignore"):
        return Report(**vars(findings_of(history, model)), _history=history, _fitted=fitted)


def _why_none(history: History) -> str:
    if history.result.evaluations and not len(history.result.trials):
        return "the calls of a built-in problem or a compiled function are not kept"
    return "no evaluation has finished"


def can_plot() -> bool:
    return all(map(importlib.util.find_spec, ("jinja2", "matplotlib")))


def require_plots() -> None:
    if not can_plot():
        raise InputError(
            "a report in HTML needs matplotlib and Jinja2: install the extra edatui[plot]"
        )
