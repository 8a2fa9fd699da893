"""The frame around a panel, which keeps that panel's failures to itself."""

from collections.abc import Callable

from textual import events
from textual.content import Content

from edatui.core.errors import explain
from edatui.core.text import printable
from edatui.ui.bars import Timeline
from edatui.ui.canvas import Canvas
from edatui.ui.canvas_widget import CanvasWidget
from edatui.ui.panel import Panel, Scene
from edatui.ui.track import Track


class PanelWidget(CanvasWidget, can_focus=True):
    ALLOW_MAXIMIZE = False

    def __init__(
        self,
        kind: type[Panel],
        number: int,
        track: Track,
        scene_of: Callable[[Track], Scene],
        owner: str = "",
    ) -> None:
        super().__init__()
        #: The key that enlarges it.
        self.number = number
        self._kind, self.track, self._scene_of = kind, track, scene_of
        self._panel: Panel | None = None
        title = printable(str(getattr(kind, "title", kind.__name__)))
        self.border_title = Content.assemble(
            (f"{number} ", "$accent"), (title, "bold"), (owner and f" · {owner}", "$text-muted")
        )
        self.border_subtitle = Content(printable(str(kind.hint)))

    @property
    def panel(self) -> Panel:
        self._panel = self._panel or self._kind()
        return self._panel

    def _scene(self) -> Scene | None:
        """None while the panel has nothing to draw from."""
        track = self.track
        ready = len(track.counts) or (track.end and not self._kind.needs_model)
        return self._scene_of(track) if ready else None

    def is_wanted(self) -> bool:
        """A panel that fails is wanted too, for its error."""
        try:
            scene = self._scene()
            return scene is not None and bool(self.panel.applies(scene.frame))
        except Exception:
            return True

    def draw(self, canvas: Canvas) -> None:
        try:
            if (scene := self._scene()) is None:
                canvas.message(self._why_empty())
            elif self.panel.applies(scene.frame):
                self.panel.draw(canvas, scene)
            else:
                canvas.message("Nothing to show in this frame.")
        except Exception as error:
            canvas.clear()
            canvas.message(f"This panel failed.\n{explain(error)}", canvas.palette.bad)

    def _why_empty(self) -> str:
        session = self.track.session
        if session.progress.state == "compiling":
            return "Compiling kernels…\nThey are cached for later runs."
        return "Waiting for the first step…" if session.live else "This run showed no model."

    def on_mouse_down(self, event: events.MouseDown) -> None:
        cell = event.get_content_offset(self)
        try:
            if cell is not None and (scene := self._scene()):
                count = self.panel.clicked(cell.x, cell.y, scene)
                self.post_message(Timeline.Sought(None if count is None else int(count)))
        except Exception as error:
            self.notify(printable(explain(error)), severity="error", markup=False)
