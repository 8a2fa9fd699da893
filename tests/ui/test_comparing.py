import dataclasses

import numpy as np
import pytest

import edatui
from edatui.ui.canvas import INK, PAPER
from edatui.ui.palette import DARK
from edatui.ui.panels.linkage import Linkage
from edatui.ui.panels.probabilities import Probabilities
from edatui.ui.run_names import run_names
from edatui.ui.track import Track
from tests.ui.scenery import drive, recorded, viewer


@pytest.mark.parametrize(
    ("key", "values", "names"),
    [
        ("selection", ["rank", "tournament:size=2"], ["scripted rank", "scripted tournament"]),
        ("selection", ["t:size=2", "t:size=8"], ["scripted t:size=2", "scripted t:size=8"]),
        ("algorithm", ["e:a=1,b=[1,2]", "e:a=1,b=[1,3]", "u:a=1"], ["e:b=[1,2]", "e:b=[1,3]", "u"]),
        ("problem", ["t:n=12,k=3", "t:n=12,k=4"], ["scripted t:k=3", "scripted t:k=4"]),
        ("seed", [1, 2], ["scripted seed 1", "scripted seed 2"]),
    ],
)
def test_runs_are_named_by_what_differs(key, values, names):
    tracks = [Track(recorded(steps=1, **{key: value})) for value in values]
    assert [name[2:] for name in run_names(tracks)] == names


def test_heat_maps_share_a_time_scale():
    tracks = [Track(recorded(steps=steps)) for steps in (4, 16)]
    cells = []
    for track in tracks:
        canvas, scene = edatui.Canvas(40, 26), edatui.Scene.at_end(track.session)
        changes = {"frame": track.frame_at(400), "track": track, "tracks": tracks}
        Probabilities().draw(canvas, dataclasses.replace(scene, **changes))
        cells.append(canvas.cells)
    assert np.array_equal(*cells)


def test_a_run_keeps_its_colour_and_blue_and_orange_are_left_to_symbols():
    async def script(hands):
        await hands.press()
        shown = hands.app.player.grid.shown
        return [set(w.canvas.cells[[INK, PAPER], 1:].flat) for w in shown if w.kind is Linkage]

    first, second = drive(viewer(recorded(), recorded("tree")), script, (120, 36))
    assert {DARK.run(0)} == first & set(DARK.group_hues)
    assert {DARK.run(1)} == second & set(DARK.group_hues)
    assert (first | second).isdisjoint(DARK.hues[:2])
