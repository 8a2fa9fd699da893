"""The player's screen at a chosen moment, drawn without a terminal."""

from collections.abc import Sequence
from typing import Any

from textual.pilot import Pilot
from textual.strip import Strip

from edatui.registry.catalog import Registry
from edatui.session.reader import Session
from edatui.ui.app import BaseApp
from edatui.ui.player import Player
from edatui.ui.svg import svg_of
from edatui.ui.viewer import Viewer

_WAIT_SECONDS = 0.05


def lines_of(app: BaseApp[Any]) -> list[Strip]:
    """What is on the screen. Textual's own SVG needs a web font, and leaves gaps in heat maps."""
    return app.screen._compositor.render_strips()


def screenshot(
    sessions: Sequence[Session],
    registry: Registry | None,
    at: int | None = None,
    size: tuple[int, int] = (140, 40),
    theme: str = "dark",
) -> str:
    """SVG of the player with its cursor `at` that many evaluations, or else at the end."""
    player, pictures = Player(sessions, registry), []
    player.playhead.seek(player.playhead.end if at is None else at)
    app = Viewer(player, theme)

    async def shoot(pilot: Pilot[object]) -> None:
        await pilot.pause()
        player.redraw()
        await pilot.pause()
        while not player.feed.complete:
            await pilot.pause(_WAIT_SECONDS)
            player.redraw()
        await pilot.pause()
        pictures.append(svg_of(lines_of(app), app.palette))
        app.exit()

    app.run(headless=True, size=size, auto_pilot=shoot)
    return pictures[0]
