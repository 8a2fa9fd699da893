"""Sessions made by hand, so that no change to an algorithm moves them, and a way to drive apps."""

import asyncio
import dataclasses
import time

import numpy as np

import edatui
from edatui.core.picture import flatten, take_picture
from edatui.session.reader import Session
from edatui.session.records import Frame, Header, Progress, Standing
from edatui.session.writer import Update, Writer
from edatui.ui.palette import DARK
from edatui.ui.player import Player
from edatui.ui.screenshot import lines_of
from edatui.ui.view_settings import ViewSettings
from edatui.ui.viewer import Viewer

N = 12
PARTS = [[0, 4, 8], [1, 5, 9], [2, 6, 10], [3, 7, 11]]
BLOCKS = (np.arange(N)[:, None] % 4 == np.arange(N) % 4).astype(float)
#: Each part is joined up first, then the parts in pairs, then all.
TREE = np.array(
    [(i, i + 4, 0.1) for i in range(4)]
    + [(N + i, i + 8, 0.2) for i in range(4)]
    + [(16, 17, 0.8), (18, 19, 0.9), (20, 21, 1.0)]
)
SHAPES = {
    "none": {},
    "partition": {
        "groups": [*PARTS[:3], [3, 7], [11]],
        "dependency": BLOCKS,
        "facts": {"description_length": {"model": 120.0, "data": 3400.0}},
    },
    "tree": {"tree": TREE, "dependency": BLOCKS, "facts": {"levels": [9, 4, 1]}},
    "network": {"edges": [(0, 4), (4, 8), (1, 5), (5, 9), (2, 6), (6, 3)], "directed": True},
    "grammar": {"facts": {"grammar": [{"start": 4, "symbols": [1, 1, 0], "probability": 0.25}]}},
}


def header(n=N, symbols=2, parts=PARTS, **fields):
    members, ends = flatten(parts)
    usual = {
        "version": "1",
        "started": "2030-01-01T12:00:00+00:00",
        "problem": "blocks",
        "algorithm": "scripted",
        "selection": None,
        "identities": ("", "", None),
        "seed": 7,
        "sense": "max",
        "budget": None,
        "time": None,
        "target": 12.0,
        "noisy": False,
        "labels": None,
        "alphabet": np.full(n, symbols, np.uint8),
        "initial": np.zeros((0, n), np.int8),
        "part_members": members,
        "part_ends": ends,
    }
    return Header(**usual | fields)


def frame(step, n=N, symbols=2, value=None, **view):
    """At 100 evaluations a step. Each step sets one more position of the best string."""
    best = (np.arange(n) < step + 3).astype(np.int8)
    certainty = min(step / 10, 1)
    table = (1 - certainty) / symbols + certainty * np.eye(symbols)[best]
    population = (np.arange(6)[:, None] * np.arange(n) // 3 + step) % symbols
    usual = {"population": population, "selected": np.arange(6) % 2, "restarts": step // 6}
    picture = take_picture(edatui.View(table, **usual | view), np.full(n, symbols), True)
    value = step + 3.0 if value is None else value
    return Frame(100 * step, step, step / 10, value, best, value - 2, 1.0, picture)


def write(writer, frames, state="finished", dropped=(), **progress):
    last = frames[-1]
    standing = Standing(
        strings=last.string[None], values=[last.best], feasible=[True], found_at=[last.evaluations]
    )
    usual = {"stop": "budget" if state == "finished" else None, "best_frame": last.evaluations}
    counts = {"evaluations": last.evaluations, "seconds": last.seconds}
    curve = [(f.evaluations, f.best) for f in frames]
    progress = Progress(state=state, **counts | usual | progress)
    writer.write(Update(progress, standing, curve, frames, list(dropped)))


def recorded(shape="partition", steps=8, path=None, view=None, **about):
    head = header(**about)
    writer, symbols = Writer.create(head, path), int(head.alphabet[0])
    view = SHAPES[shape] | (view or {})
    write(writer, [frame(step, head.n, symbols, **view) for step in range(1, steps + 1)])
    return Session(writer.store)


def drawn(kind, session, size=(70, 16), palette=DARK, **settings):
    canvas, scene = edatui.Canvas(*size, palette), edatui.Scene.at_end(session)
    kind().draw(canvas, dataclasses.replace(scene, settings=ViewSettings(**settings)))
    return str(canvas)


def viewer(*sessions, at=10**9, registry=None, **options):
    player = Player(sessions, registry, **options)
    player.playhead.seek(at)
    return Viewer(player, "dark")


def text_of(app):
    return "\n".join(line.text.rstrip() for line in lines_of(app))


class Hands:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        """The screen's text after these keys."""
        await self.pilot.press(*keys)
        await self.pilot.pause()
        return text_of(self.app)

    async def wait_for(self, text):
        deadline = time.monotonic() + 120
        while text not in (screen := await self.press()):
            assert time.monotonic() < deadline, f"{text!r} never came to\n{screen}"
            await asyncio.sleep(0.05)
        return screen


def drive(app, script, size=(80, 24)):
    async def main():
        async with app.run_test(size=size, notifications=True) as pilot:
            return await script(Hands(pilot))

    return asyncio.run(main())


def screen_after(app, *keys, size=(80, 24)):
    return drive(app, lambda hands: hands.press(*keys), size)
