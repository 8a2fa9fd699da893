"""A report as HTML."""

import html

from edatui.report.findings import Findings
from edatui.report.history import History
from edatui.report.terminal import as_text
from edatui.report.wording import sections_of


def as_html(found: Findings, history: History, whole_page: bool) -> str:
    return f"<pre>{html.escape(as_text(sections_of(found, history), 100))}</pre>"
