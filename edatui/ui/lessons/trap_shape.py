"""The panel that draws a trap: a block's value by its count of ones, and where the blocks lie."""

import numpy as np

from edatui.core.arrays import Array
from edatui.problems.trap import Trap, block_values
from edatui.session.records import Header
from edatui.ui.canvas import Canvas
from edatui.ui.panel import Panel, Scene

_WIDEST_BAR = 14


def is_trap(header: Header) -> bool:
    return header.problem.partition(":")[0] == Trap.name and bool(header.parts)


class TrapShape(Panel):
    title = "Trap"

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        header, palette = scene.track.header, canvas.palette
        blocks = np.array(header.parts)
        values = block_values(k := blocks.shape[1])
        step = min((canvas.width - 2) // (k + 1), _WIDEST_BAR)
        if step < 3 or canvas.height < 8:
            canvas.message("There is no room to draw the trap.")
            return
        canvas = canvas.part((canvas.width - step * (k + 1)) // 2, 0, step * (k + 1))
        shares = _shares(scene, blocks)
        upper = canvas.height - 1 if shares is None else (canvas.height + 1) // 2
        colours = np.where(values == k, palette.good, palette.muted)
        labels = [str(value) for value in values]
        _draw_bars(
            canvas.part(height=upper), "a block's value, by its ones", values / k, labels, colours
        )
        for ones in range(k + 1):
            label = f"{ones} one{'s' * (ones != 1)}" if step > 7 else str(ones)
            _centred(canvas.part(ones * step, upper, step - 1), label, palette.text)
        if shares is not None:
            labels = [f"{share:.0%}" if step > 4 else "" for share in shares]
            title = "blocks with that many ones"
            colours = np.full(k + 1, palette.hues[5])
            _draw_bars(canvas.part(0, upper + 1), title, shares / shares.max(), labels, colours)


def _shares(scene: Scene, blocks: Array) -> Array | None:
    """Of the blocks in the frame's sample of the population, by their count of ones."""
    sample = scene.frame.picture.sample
    if sample is None or not len(blocks := blocks[blocks.max(1) < sample.shape[1]]):
        return None
    ones = sample[:, blocks].sum(2).ravel()
    return np.asarray(np.bincount(ones, minlength=blocks.shape[1] + 1) / ones.size)


def _draw_bars(
    canvas: Canvas, title: str, heights: Array, labels: list[str], colours: Array
) -> None:
    """Each has its label on top."""
    palette, step, room = canvas.palette, canvas.width // len(heights), canvas.height - 2
    canvas.text(0, 0, title, palette.muted)
    for index, (height, label) in enumerate(zip(heights, labels, strict=True)):
        canvas.part(index * step, 2, step - 1).bars(height[None], colours[index])
        top = 1 + room - int(np.ceil(np.rint(8 * height * room) / 8))
        _centred(canvas.part(index * step, top, step - 1), label, palette.text)


def _centred(canvas: Canvas, text: str, colour: int) -> None:
    canvas.text(max((canvas.width - len(text)) // 2, 0), 0, text, colour)
