"""Named facts as two columns, for a terminal or a notebook."""

import html
from collections.abc import Mapping

from edatui.core.text import printable

_CELL = "text-align: left; vertical-align: top; white-space: pre-wrap; overflow-wrap: anywhere"


def as_text(facts: Mapping[str, str]) -> str:
    width = max(map(len, facts)) + 2
    lines = (
        f"{key:<{width}}{text}".replace("\n", "\n" + " " * width) for key, text in facts.items()
    )
    return printable("\n".join(lines))


def as_html(facts: Mapping[str, str]) -> str:
    def cell(tag: str, text: str) -> str:
        return f'<{tag} style="{_CELL}">{html.escape(printable(text))}</{tag}>'

    rows = "".join(f"<tr>{cell('th', key)}{cell('td', text)}</tr>" for key, text in facts.items())
    # Or else a notebook sets what stands between two dollar signs as mathematics.
    return f'<table class="tex2jax_ignore mathjax_ignore">{rows}</table>'
