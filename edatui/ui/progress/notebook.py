"""A bar in a Jupyter cell, as one output that is updated."""

import html
import sys
from typing import Any

from edatui.ui.progress.reading import Reading


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


class NotebookBar:
    def __init__(self) -> None:
        self._output: Any = None

    def show(self, reading: Reading) -> None:
        value = "" if reading.fraction is None else f' value="{reading.fraction:.3f}"'
        page = f"<progress{value}></progress> {html.escape(reading.text)}"
        bundle = {"text/plain": reading.text, "text/html": page}
        if self._output:
            self._output.update(bundle, raw=True)
        else:
            display = sys.modules["IPython.display"].display
            self._output = display(bundle, raw=True, display_id=True)

    def close(self, last: Reading) -> None:
        if self._output:
            self.show(last._replace(fraction=last.fraction or 1.0))
