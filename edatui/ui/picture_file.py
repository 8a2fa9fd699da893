"""Lines of cells as a file of any of the picture formats."""

import importlib.util
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from textual.strip import Strip

from edatui.core.errors import InputError
from edatui.ui.exact import Exact
from edatui.ui.palette import Palette
from edatui.ui.svg import svg_of
from edatui.ui.vector import Drawing

Format = Literal["png", "pdf", "svg"]


def formats() -> list[Format]:
    """Those that can be written here."""
    return ["png", "pdf", "svg"] if importlib.util.find_spec("matplotlib") else ["svg"]


def require(format: Format) -> None:
    if format not in formats():
        raise InputError(f"{format} needs matplotlib: install the extra edatui[plot], or take svg")


@dataclass(frozen=True)
class PictureFile:
    lines: Sequence[Strip]
    palette: Palette
    #: A figure has it, and a screen has not.
    exact: Exact | None = None

    def content(self, format: Format) -> bytes:
        if format == "svg":
            return svg_of(self.lines, self.palette, self.exact).encode()
        require(format)
        from edatui.ui.png_and_pdf import rendered

        return rendered(Drawing(self.lines, self.palette, self.exact), format)

    def save(self, name: str, format: Format) -> Path:
        """Into a new file in the working folder."""
        content, stem = self.content(format), re.sub(r"\W+", "-", f"edatui {name}".lower())
        paths = (Path(f"{stem}-{number}.{format}") for number in itertools.count(1))
        try:
            path = next(path for path in paths if not (path.exists() or path.is_symlink()))
            with path.open("xb") as file:
                file.write(content)
        except OSError as error:
            raise InputError(f"cannot write in the working folder: {error.strerror}") from None
        return path.absolute()
