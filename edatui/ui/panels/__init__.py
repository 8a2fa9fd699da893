"""The built-in panels, and the drawings that they are made of."""

from edatui.core.hooks import hookimpl


@hookimpl
def edatui_panels() -> list[type]:
    from edatui.ui.panels.model import Model

    return [Model]
