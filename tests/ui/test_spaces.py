"""The player on runs over a space."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import edatui
from edatui.core.picture import take_picture
from edatui.session.reader import Session
from edatui.session.records import Frame
from edatui.session.writer import Writer
from edatui.ui.palette import DARK, PLAIN
from edatui.ui.panel_grid import BUILT_IN
from edatui.ui.panels.linkage import Linkage
from edatui.ui.panels.probabilities import Probabilities
from edatui.ui.panels.strings import Strings
from edatui.ui.panels.trials import Trials
from tests.ui.scenery import drawn, drive, header, recorded, viewer, write

SPACE = {
    "opt": ["O2", "[bold]\x1b名"],
    "lto": [False, True],
    "pick": [min, max],
    "passes": edatui.Int(1, 500, when={"lto": True}),
    "tag": edatui.Letters("AC", 3),
    "parts": edatui.Subset(range(200), (1, 2)),
} | {f"a-long-name-of-switch-{i}": [False, True] for i in range(20)}


def score(config):
    return 100 * (config["opt"] == "O2" and config["pick"] is max) - 10 * config["lto"]


@pytest.fixture(scope="module")
def sessions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spaces")
    for name in ("mimic", "ltga"):
        options = {"algorithm": f"{name}:population=40", "budget": 400, "seed": 1}
        edatui.maximize(score, SPACE, session=folder / f"{name}.eda", **options)
    edatui.run("match:text=hé llo", algorithm="p3", seed=1, session=folder / "match.eda")
    opened = {path.stem: edatui.load(path) for path in sorted(folder.glob("*.eda"))}
    yield opened
    for session in opened.values():
        session.close()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    size=st.tuples(st.integers(0, 130), st.integers(0, 30)),
    palette=st.sampled_from([DARK, PLAIN]),
    view=st.fixed_dictionaries(
        dict.fromkeys(("zoom", "linkage_view"), st.integers(0, 5))
        | {"position": st.none() | st.integers(0, 40)}
    ),
)
def test_every_panel_draws_at_any_size(sessions, size, palette, view):
    for session in sessions.values():
        for kind in (*BUILT_IN, Trials):
            assert "\x1b" not in drawn(kind, session, size, palette, **view)


def test_the_panels_show_names_and_values(sessions):
    session = sessions["mimic"]
    text = drawn(Strings, session, (120, 30))
    assert "opt=O2  lto=False  pick=max  tag=" in text and "passes" not in text
    assert "more" in drawn(Strings, session, (40, 6))
    rows = [line.split()[:2] for line in drawn(Probabilities, session, (50, 8)).splitlines()]
    assert rows[1:4] == [["opt", "O2"], ["lto", "False"], ["pick", "max"]]
    assert "pick  P(min) 0." in drawn(Probabilities, session, position=2)
    last = session.header.n - 1
    heading, *rows = drawn(Probabilities, session, (50, 8), position=last).splitlines()
    assert "tch-19  P(False)" in heading and "P(True) 0." in heading and "switch-19" in rows[-2]
    assert "→ a-long-name-of-switch-" in drawn(Linkage, session, (70, 40))


def test_a_text_is_shown_as_its_letters(sessions):
    assert "".join(drawn(Strings, sessions["match"]).splitlines()[1].split()) == "héllo"


def test_a_model_of_a_text_spells_it(tmp_path):
    edatui.run("match:text=weasel", algorithm="umda", seed=1, session=tmp_path / "run.eda")
    with edatui.load(tmp_path / "run.eda") as session:
        table = session.frame_at(10**9).probabilities
        likeliest = [["aelsw"[s] for s in np.flatnonzero(row == row.max())] for row in table]
        spelt = "".join("·" if others else first for first, *others in likeliest)
        assert spelt.strip("·") and spelt in drawn(Probabilities, session, (12, 8))
        rows = [line[5:11] for line in drawn(Strings, session, (12, 8)).splitlines()[3:]]
    assert len(rows) == 5 and set("".join(rows)) <= set("weasel")


def test_a_click_inspects_a_variable_and_the_copy_is_json(sessions):
    async def script(hands):
        await hands.press("2")
        await hands.pilot.click(".panel-2", offset=(4, 4))
        assert "pick  P(min)" in await hands.press("c")
        return json.loads(hands.app.clipboard)

    session = sessions["mimic"]
    assert drive(viewer(session), script) == session.result.config


def test_a_narrow_panel_says_what_the_probabilities_are_of_and_keeps_names_apart():
    space = {"inline-functions": [0, 1], "inline-small-functions": [0, 1], "by": ["a", "x" * 12]}
    view = {"source": "kept strings"}
    about = {"n": 3, "parts": [], "space_record": edatui.Space.of(space).to_record()}
    with recorded("none", view=view, **about) as session:
        text = drawn(Probabilities, session, (40, 6))
    assert "of the kept strings" in text and "inline-small-functions" in text


@pytest.mark.parametrize("in_bits", [False, True])
def test_a_wide_variable_has_one_row_whose_range_narrows_to_its_value(in_bits):
    space = edatui.Space.of({"passes": edatui.Int(1, 500), "lto": [False, True]})
    space = space.in_bits() if in_bits else space
    sizes, best = space.layout.alphabet, space.encode({"passes": 333, "lto": True})
    even = (np.arange(sizes.max()) < sizes[:, None]) / sizes[:, None]
    sure = np.eye(sizes.max())[best]

    def rows(table, **settings):
        picture = take_picture(edatui.View(table), sizes, True)
        about = {"alphabet": sizes.astype(np.uint8), "space_record": space.to_record()}
        writer = Writer.create(header(len(sizes), parts=[], **about), None)
        write(writer, [Frame(1, 1, 0.1, 1.0, best, 1.0, 0.0, picture)])
        text = drawn(Probabilities, Session(writer.store), (60, 4), **settings)
        return [line.split()[:3] for line in text.splitlines()[1:]]

    assert rows(sure) == [["passes", "333", "100%"], ["lto", "True", "100%"], []]
    low, high = rows(np.vstack([sure[:1], even[1:]]))[0][1].split("..")
    assert int(low) <= 333 <= int(high)
