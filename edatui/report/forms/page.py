"""A report as HTML."""

from importlib.resources import files

import jinja2

from edatui.core.text import printable
from edatui.core.version import VERSION
from edatui.report.findings import Findings
from edatui.report.forms.plots import plots_of
from edatui.report.forms.wording import sections_of
from edatui.report.history import History
from edatui.report.model.fitting import Fitted


def as_html(found: Findings, history: History, fitted: Fitted | None, whole_page: bool) -> str:
    """A whole page, or a part for a notebook's, whose style then reaches nothing outside it."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    source = files(__package__).joinpath("page.html.jinja").read_text(encoding="utf-8")
    *details, summary = sections_of(found, history)
    page = environment.from_string(source).render(
        sections=[summary, *details],
        plots=plots_of(found, history, fitted),
        result=history.result,
        version=VERSION,
        whole_page=whole_page,
    )
    return printable(page)
