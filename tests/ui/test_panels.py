import dataclasses
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edatui
from edatui.session.reader import Session
from edatui.session.writer import Writer
from edatui.ui.canvas import GLYPH, INK, PAPER
from edatui.ui.palette import DARK, PLAIN
from edatui.ui.panel_grid import BUILT_IN
from edatui.ui.panels.chart import Axis, draw_axes
from edatui.ui.panels.fitness import Fitness
from edatui.ui.panels.linkage import Linkage
from edatui.ui.panels.probabilities import Probabilities
from edatui.ui.panels.strings import Strings
from edatui.ui.panels.structure import Structure
from tests.support import ALGORITHMS
from tests.ui.scenery import BLOCKS, PARTS, SHAPES, drawn, frame, header, recorded, write

SESSIONS = [
    *(recorded(shape) for shape in SHAPES),
    recorded("none", n=1, parts=[], steps=1, target=None),
    recorded("none", n=700, symbols=3, labels=[f"名{i}" for i in range(700)], sense="min"),
    recorded("none", n=30, symbols=127, parts=[], view={"population": None}),
]


@pytest.mark.parametrize("session", SESSIONS)
@given(
    size=st.tuples(st.integers(0, 130), st.integers(0, 30)),
    palette=st.sampled_from([DARK, PLAIN]),
    settings=st.fixed_dictionaries(
        dict.fromkeys(("log_values", "log_evaluations", "by_part"), st.booleans())
        | dict.fromkeys(("zoom", "linkage_view"), st.integers(0, 5))
        | {"position": st.none() | st.integers(0, 699)}
    ),
)
def test_every_panel_draws_at_any_size_and_setting(session, size, palette, settings):
    for kind in BUILT_IN:
        assert drawn(kind, session, size, palette, **settings).count("\n") == max(size[1] - 1, 0)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_fills_every_panel(algorithm, tmp_path):
    path = tmp_path / "run.eda"
    edatui.run("trap:n=24,k=4", algorithm=algorithm, seed=1, budget=1500, session=path)
    with edatui.load(path) as session:
        texts = [drawn(kind, session) for kind in BUILT_IN]
    for text, words in zip(texts, ("target", "entropy", "of 6 true parts", "best"), strict=True):
        assert words in text


@pytest.mark.parametrize(
    "values",
    [[0, 0], [-np.inf, 3], [1, np.inf], [-1e308, 1e308], [1e-300, 2e-300], [1e15, 1e15 + 1]],
)
@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("target", [None, 0.0])
def test_fitness_takes_any_values(values, log, target):
    writer = Writer.create(header(target=target), None)
    write(writer, [frame(step, value=float(value)) for step, value in enumerate(values, 1)])
    with warnings.catch_warnings(action="error"):
        assert "┤" in drawn(Fitness, Session(writer.store), log_values=log)


def test_fitness_marks_restarts_and_names_its_log_axis():
    assert drawn(Fitness, recorded()).count("▴") == 2
    assert "▴" not in drawn(Fitness, recorded(steps=5))
    assert "log gap to target" in drawn(Fitness, recorded(), log_values=True)


@pytest.mark.parametrize(
    ("shape", "found"), [("none", 0), ("partition", 3), ("tree", 4), ("network", 2)]
)
def test_true_parts_are_counted(shape, found):
    assert f"{found} of 4 true parts found" in drawn(Linkage, recorded(shape))


def test_a_narrow_heading_drops_words_and_keeps_its_figures_apart():
    assert drawn(Linkage, recorded("tree"), (20, 6)).split("\n")[0] == " 4 groups    4 of 4 "


def test_a_shuffled_matrix_is_ordered_into_blocks():
    scene = edatui.Scene.at_end(recorded("none", view={"dependency": BLOCKS}))
    order = Structure(scene.frame, scene.track).matrix_order
    assert sorted(map(sorted, order.reshape(4, 3).tolist())) == PARTS


def test_linkage_shows_what_each_model_has():
    assert "model 120 + data 3.4k bits" in drawn(Linkage, recorded("partition"))
    assert "9 4 1" in drawn(Linkage, recorded("tree"))
    assert " 6 →  3" in drawn(Linkage, recorded("network"), linkage_view=1)
    assert "25%  4▸110" in drawn(Linkage, recorded("grammar"))
    assert "4 is linked to 0 8" in drawn(Linkage, recorded("partition"), position=4)


def test_positions_have_their_names():
    session = recorded(labels=list("abcdefghijkl"))
    assert "a, e, i" in drawn(Linkage, session)
    assert "position 11 l  P(0) 0.90  P(1) 0.10" in drawn(Probabilities, session, position=11)
    assert "1 changed: k" in drawn(Strings, session)


def test_many_positions_are_binned_and_can_be_zoomed():
    session = recorded("none", n=10_000, steps=2)
    assert "100 to a column" in drawn(Probabilities, session, (106, 16))
    assert "─5000─" in drawn(Probabilities, session, (106, 16), zoom=9, position=5003)


def test_the_mean_is_never_drawn_in_the_colour_of_the_best():
    writer = Writer.create(header(target=None), None)
    means = [-100.0, 2.0, 9.0, 2.0, 9.0, 2.0]
    steps = enumerate(means, 1)
    write(writer, [dataclasses.replace(frame(i, value=10.0), mean=mean) for i, mean in steps])
    canvas = edatui.Canvas(40, 8, DARK)
    with Session(writer.store) as session:
        Fitness().draw(canvas, edatui.Scene.at_end(session))
    glyphs = canvas.cells[GLYPH, 1:][canvas.cells[INK, 1:] == DARK.accent]
    assert "⠉" in map(chr, glyphs) and set(map(chr, glyphs)) <= set("⠈⠉")


def test_a_fact_is_shown_whole_or_not_at_all():
    view = {"phase": "following the surrogate", "facts": {"fit": 0.25}}
    with recorded("none", view=view) as session:
        assert "fit 0.25" in drawn(Linkage, session, (35, 8))
        assert "fit" not in drawn(Linkage, session, (34, 8))


@pytest.mark.parametrize("width", range(18, 60))
def test_bits_are_evenly_spaced(width):
    line = drawn(Strings, recorded(), (width, 12)).splitlines()[1]
    spots = [x for x, glyph in enumerate(line) if glyph in "01"]
    assert len(spots) == 12 and len(set(np.diff(spots))) == 1


def test_a_cut_population_stays_under_its_own_positions():
    canvas = edatui.Canvas(106, 16, DARK)
    Strings().draw(canvas, edatui.Scene.at_end(recorded("none", n=2000, steps=1)))
    top = next(y for y, line in enumerate(str(canvas).splitlines()) if "first 512" in line) + 1
    painted = (canvas.cells[GLYPH, top, 5:] != ord(" ")) | (
        canvas.cells[PAPER, top, 5:] != DARK.background
    )
    assert np.flatnonzero(painted).max() == 512 // 20 and "not recorded" in str(canvas)


def test_probabilities_that_are_not_the_models_say_so_in_a_narrow_panel():
    session = recorded(view={"source": "kept strings"})
    assert "P(1)  of the kept strings" in drawn(Probabilities, session, (38, 8))


@pytest.mark.parametrize(
    ("shape", "steps", "target", "words", "red"),
    [
        ("partition", 10, 13.0, "4 of 4 true parts settled", False),
        ("partition", 3, 13.0, "0 of 4 true parts found", True),
        ("none", 10, 13.0, "0 of 4 true parts found", False),
        ("none", 10, None, "0 of 4 true parts found", False),
        ("none", 10, 20.0, "so these parts are missed", True),
    ],
)
def test_parts_are_missed_only_while_there_is_something_to_gain(shape, steps, target, words, red):
    view = {"groups": [[i] for i in range(12)]} if shape == "partition" else {}
    canvas = edatui.Canvas(70, 12, DARK)
    Linkage().draw(canvas, edatui.Scene.at_end(recorded(shape, steps, view=view, target=target)))
    assert words in str(canvas) and (DARK.bad in canvas.cells[INK]) == red


def test_drawings_are_labelled():
    assert {"value", "evaluations"} <= set(drawn(Fitness, recorded()).split())
    assert "0 evals" in drawn(Fitness, recorded(), (38, 8))
    assert all(word in drawn(Probabilities, recorded()) for word in ("pos", "eval"))
    order = [str(position) for part in PARTS for position in part]
    lines = drawn(Linkage, recorded("tree", view={"facts": {}}), (50, 16)).splitlines()
    assert "distance" in lines[2] and sorted(lines[-1].split()) == sorted(order)
    assert drawn(Linkage, recorded("network")).splitlines()[-1].split() == order
    text = drawn(Linkage, recorded("partition"), (48, 22), linkage_view=1)
    assert [line.split()[0] for line in text.splitlines()[2:14]] == order and "dependency" in text


@pytest.mark.parametrize(("edge", "arrows"), [((0, 8), "▸"), ((8, 0), "◂")])
@pytest.mark.parametrize("directed", [False, True])
def test_an_arc_points_from_parent_to_child(edge, arrows, directed):
    session = recorded("network", view={"edges": [edge], "directed": directed})
    assert "".join(c for c in drawn(Linkage, session) if c in "▸◂") == arrows * directed
    assert ("{} → {}".format(*edge) in drawn(Linkage, session, position=0)) == directed


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [(38, 8), (98, 22)])
def test_each_view_of_the_linkage_is_another(shape, size):
    panel, session = Linkage(), recorded(shape)
    panel.draw(edatui.Canvas(*size), edatui.Scene.at_end(session))
    views = {drawn(Linkage, session, size, linkage_view=view) for view in range(6)}
    assert len(views) == panel.views and bool(panel.hint) == (panel.views > 1)


def test_nothing_ahead_of_the_cursor_shows_when_it_is_hidden():
    def fitness(later):
        writer = Writer.create(header(), None)
        write(writer, [frame(i, value=v) for i, v in enumerate([3.0, 4.0, later, 12.0], 1)])
        scene, canvas = edatui.Scene.at_end(Session(writer.store)), edatui.Canvas(60, 14)
        scene.settings.hide_ahead = True
        Fitness().draw(canvas, dataclasses.replace(scene, cursor=200, frame=frame(2, value=4.0)))
        return canvas.cells

    assert (fitness(5.0) == fitness(11.0)).all()


@pytest.mark.parametrize("colour", ["red", "#ff0000", "255", 0.5])
def test_a_colour_that_is_no_integer_is_named(colour):
    canvas = edatui.Canvas(4, 2)
    for draw in (
        lambda: canvas.text(0, 0, "x", colour),
        lambda: canvas.bars(np.ones(2), colour),
        lambda: canvas.dots(canvas.blank_dots(), colour),
        lambda: canvas.pixels(np.array([[colour]])),
        lambda: canvas.fill("x", colour),
        lambda: canvas.tint(colour),
        lambda: canvas.palette.faded(colour),
    ):
        with pytest.raises(TypeError, match=f"a colour is an integer .* not {colour!r}"):
            draw()


def test_a_low_chart_keeps_the_ticks_at_its_ends():
    canvas = edatui.Canvas(30, 3)
    draw_axes(canvas, Axis(0, 100), Axis(0, 15))
    assert [line.split("┤")[0] for line in str(canvas).splitlines()[:2]] == ["15", " 0"]
