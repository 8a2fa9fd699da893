"""The lines below the panels: the timeline and the keys."""

from collections.abc import Callable

from textual import events
from textual.message import Message

from edatui.ui.canvas import Canvas, Span
from edatui.ui.canvas_widget import CanvasWidget
from edatui.ui.figures import brief
from edatui.ui.playhead import Playhead


class Timeline(CanvasWidget):
    """Where the cursor is. A click or a drag moves it."""

    _LEFT, _RIGHT = 19, 17

    class Sought(Message):
        def __init__(self, evaluations: int | None) -> None:
            super().__init__()
            self.evaluations = evaluations

    def __init__(self, playhead: Playhead) -> None:
        super().__init__()
        self._playhead = playhead

    @property
    def _length(self) -> int:
        return max(self.size.width - self._LEFT - self._RIGHT, 2)

    def draw(self, canvas: Canvas) -> None:
        head, palette = self._playhead, canvas.palette
        if head.following or (head.playing and head.live and head.cursor >= head.end):
            mode = "● live", palette.good
        elif head.playing:
            mode = "▶ playing", palette.hues[0]
        elif head.cursor >= head.end and not head.live:
            mode = "■ end", palette.muted
        else:
            mode = "‖ paused", palette.accent
        speed = f" ×{head.speed:g}" if head.speed != 1 else ""
        canvas.text(canvas.text(1, 0, *mode, bold=True), 0, speed, palette.muted)
        span = head.span
        done, made = (
            round((self._length - 1) * at / max(span, 1)) for at in (head.cursor, head.end)
        )
        ahead = "─" * (made - done) + "┄" * (self._length - 1 - made), palette.faint
        canvas.spans(self._LEFT, 0, ("━" * done, palette.hues[0]), ("●", palette.text), ahead)
        total = f" / {brief(span)} ", palette.muted
        canvas.flush_right(0, (brief(head.cursor), palette.text), total)

    def _seek(self, event: events.MouseEvent) -> None:
        share = (event.x - self._LEFT) / (self._length - 1)
        self.post_message(self.Sought(round(share * self._playhead.span)))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._seek(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self._seek(event)


class KeyHints(CanvasWidget):
    """Keys and what they do. Those that do not fit are left out, but never the last two."""

    def __init__(self, hints: Callable[[], list[tuple[str, str]]]) -> None:
        super().__init__()
        self._hints = hints

    def draw(self, canvas: Canvas) -> None:
        palette = canvas.palette
        pairs: list[tuple[Span, Span]] = [
            ((key, palette.accent), (f" {action}  ", palette.muted))
            for key, action in self._hints()
        ]
        x, end = 1, canvas.flush_right(0, *(span for pair in pairs[-2:] for span in pair))
        for key, action in pairs[:-2]:
            if x + len(key[0] + action[0]) <= end:
                x = canvas.spans(x, 0, key, action)
