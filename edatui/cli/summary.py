"""A result, as the command line prints it."""

from edatui.core.fact_table import as_text
from edatui.core.result import Result


def summary(result: Result) -> str:
    return as_text(result.facts())
