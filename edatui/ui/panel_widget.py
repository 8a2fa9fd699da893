"""The frame around a panel, which keeps that panel's failures to itself."""

from collections.abc import Callable

from textual import events
from textual.content import Content

from edatui.core.errors import explain
from edatui.core.text import printable
from edatui.ui.bars import Timeline
from edatui.ui.canvas import Canvas, Span
from edatui.ui.canvas_widget import CanvasWidget
from edatui.ui.panel import ListPanel, Panel, Scene
from edatui.ui.track import Track

#: The cells of the top border that the number, the separators and the corners take.
_TITLE_MARGIN = 12


def _coloured_for(canvas: Canvas, scene: Scene, owner: str) -> Canvas:
    """Where runs are compared, a colour stands for a run, and so its groups take shades of it."""
    own = canvas.part()
    if owner and scene.rival is not None:
        own.palette = canvas.palette.for_run(scene.rival)
    return own


class PanelWidget(CanvasWidget, can_focus=True):
    ALLOW_MAXIMIZE = False

    def __init__(
        self,
        kind: type[Panel],
        track: Track,
        scene_of: Callable[[Track], Scene],
        owner: str = "",
    ) -> None:
        super().__init__()
        #: The key that enlarges it; 0 until it is first wanted.
        self.number = 0
        self.kind, self.track, self._scene_of, self._owner = kind, track, scene_of, owner
        self._panel: Panel | None = None
        self._caption: list[Span] = []
        self._hint, self._shares_arrows = kind.hint, False

    def show_number(self, number: int) -> None:
        self.number = number
        self._show_title()

    def _show_title(self) -> None:
        title = printable(str(getattr(self.kind, "title", self.kind.__name__)))
        self.border_title = Content.assemble(
            (f"{self.number} ", "$accent"),
            (title, "bold"),
            (self._owner and f" · {self._owner}", "$text-muted"),
            " · " * bool(self._caption),
            *((printable(text), f"#{colour:06x}") for text, colour in self._caption),
        )

    def _show_caption(self, canvas: Canvas, scene: Scene) -> None:
        if isinstance(self.panel, ListPanel):
            room = canvas.width - len(self.panel.title + self._owner) - _TITLE_MARGIN
            if (caption := self.panel.caption(scene, room, canvas.palette)) != self._caption:
                self._caption = caption
                # A canvas may be drawn in the middle of a paint.
                self.call_later(self._show_title)
        if self.panel.hint != self._hint:
            self._hint = self.panel.hint
            self.call_later(lambda: self.show_hint(self._shares_arrows))

    def show_hint(self, shares_arrows: bool) -> None:
        """Beside the table of trials, which takes the arrow keys, others have the brackets."""
        hint, self._shares_arrows = printable(str(self._hint)), shares_arrows
        if shares_arrows and not issubclass(self.kind, ListPanel):
            hint = hint.replace("↑↓", "[ ]")
        self.border_subtitle = Content(hint)

    @property
    def panel(self) -> Panel:
        self._panel = self._panel or self.kind()
        return self._panel

    def scene(self) -> Scene | None:
        """None while the panel has nothing to draw from."""
        track = self.track
        begun = track.end or len(track.trials) or issubclass(self.kind, ListPanel)
        ready = len(track.counts) or (begun and not self.kind.needs_model)
        return self._scene_of(track) if ready else None

    def is_wanted(self) -> bool:
        """A panel that fails is wanted too, for its error."""
        if issubclass(self.kind, ListPanel):
            return self.track.has_trials
        try:
            scene = self.scene()
            return scene is not None and bool(self.panel.applies(scene.frame))
        except Exception:
            return True

    def draw(self, canvas: Canvas) -> None:
        try:
            if (scene := self.scene()) is None:
                canvas.message(self._why_empty())
            elif self.panel.applies(scene.frame):
                self.panel.draw(_coloured_for(canvas, scene, self._owner), scene)
                self._show_caption(canvas, scene)
            else:
                canvas.message("Nothing to show in this frame.")
        except Exception as error:
            canvas.clear()
            canvas.message(f"This panel failed.\n{explain(error)}", canvas.palette.bad)

    def _why_empty(self) -> str:
        session = self.track.session
        if session.progress.state == "compiling":
            return "Compiling kernels…\nThey are cached for later runs."
        if not session.live:
            return "This run showed no model."
        if not self.track.costly:
            return "Waiting for the first step…"
        return "Not looked for yet." if self.kind.needs_model else "No trial has finished yet."

    def scroll_list(self, steps: int) -> None:
        if isinstance(self.panel, ListPanel) and (scene := self.scene()):
            self.panel.scroll(steps, scene)

    def on_mouse_scroll_down(self) -> None:
        self._turn_wheel(1)

    def on_mouse_scroll_up(self) -> None:
        self._turn_wheel(-1)

    def _turn_wheel(self, steps: int) -> None:
        if issubclass(self.kind, ListPanel):
            self.scroll_list(steps)
            self.post_message(Timeline.Sought(None))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        cell = event.get_content_offset(self)
        try:
            if cell is not None and (scene := self.scene()):
                count = self.panel.clicked(cell.x, cell.y, scene)
                self.post_message(Timeline.Sought(None if count is None else int(count)))
        except Exception as error:
            self.notify(printable(explain(error)), severity="error", markup=False)
