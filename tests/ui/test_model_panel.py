"""The Model panel, on explanations that have been through a session."""

import dataclasses
import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edatui
from edatui import Explanation, Table
from edatui.core.explanation import LEFT_OUT, MOST_ROWS
from edatui.core.picture import take_picture
from edatui.registry.catalog import Registry
from edatui.session.reader import Session
from edatui.session.writer import Writer
from edatui.ui.palette import DARK, PLAIN
from edatui.ui.panels.model import Model
from tests.models.known import POPULATION
from tests.ui.scenery import drawn, frame, header, recorded, write

PAIRS = Table("Pairs", [3, 5], [[0, 0], [1, 1]], {"p": [0.25, 0.5], "q": [0.125, 1e-9]}, "shares")
TREE = Table(
    "Tree",
    [[2, 0, -1], [2, 0, 7], [2, 0, 7]],
    [[1, 0, 0], [1, 1, 0], [1, 1, 1]],
    {"q": [0.1, 0.2, 0.9]},
    "conditional",
)
SUMS = Table("Sums", [[1, 2], [4, -1]], [[1, 0], [1, 0]], {"weight": [-3e30, 2]})
PAIR = Table("Pair", [0, 1], [[0, 1], [1, 1]], {"step": [0.1, 0.1]}, "contest")
COLUMNS = {"step": [1], "model": [3.0], "data": [5.0], "change": [-1.0], "made": [1]}
MERGE = Table("Merge", [0, 1], [[0, 1]], COLUMNS, "merges")


def showing(*tables, **about):
    return recorded(view={"explain": lambda: Explanation(tables, 1.5)}, steps=3, **about)


def rows(text):
    """Each line's words, without its bars."""
    return [re.sub("[█▏▎▍▌▋▊▉]", "", line).split() for line in text.splitlines()]


def run(tmp_path, *problem, **options):
    edatui.run(*problem, seed=1, session=tmp_path / "run.eda", **options)
    return edatui.load(tmp_path / "run.eda")


def test_it_comes_through_the_panel_hook():
    assert Model in Registry().panels()


def test_the_worked_example_merge_by_merge(tmp_path):
    options = {"selection": "truncation:fraction=1", "initial": POPULATION, "target": None}
    with run(
        tmp_path, "onemax:n=4", algorithm="ecga:population=8", budget=24, **options
    ) as session:
        scene = edatui.Scene.at_end(session)
        fitted = next(f for f in session.frames if f.picture.explanation.divergence)
        panel, seen = Model(), []
        for panel.table, panel.step in [(1, 1), (1, 2), (0, None)]:
            panel.draw(canvas := edatui.Canvas(52, 13), dataclasses.replace(scene, frame=fitted))
            seen.append(rows(str(canvas)))
    assert ["before", "43.95"] in seen[0]
    assert ["✓", "[0]+[2]", "15.85", "23.64", "39.49", "-4.47"] in seen[0]
    assert [row[-2] for row in seen[1] if row[:1] == ["×"]] == ["48.60", "48.60", "41.15"]
    assert ["10", "0.625", "0.391"] in seen[2] and ["others", "0.000", "0.469"] in seen[2]


@pytest.mark.parametrize("sense", ["max", "min"])
def test_the_compact_ga_takes_the_step_that_it_shows(sense, tmp_path):
    search = edatui.maximize if sense == "max" else edatui.minimize
    search(sum, 6, algorithm="cga:population=8", budget=12, seed=1, session=tmp_path / "run.eda")
    with edatui.load(tmp_path / "run.eda") as session:
        scene, frames, checked = edatui.Scene.at_end(session), list(session.frames), 0
        for now, then in itertools.pairwise(frames):
            if then.step == now.step + 1 and now.picture.explanation.tables:
                Model().draw(canvas := edatui.Canvas(70, 12), dataclasses.replace(scene, frame=now))
                lines = {row[0]: row[1:] for row in rows(str(canvas)) if row}
                won, lost = (sum(map(int, lines[name][1:])) for name in ("winner", "loser"))
                assert lines["winner"][0] == f"f={won}"
                assert won >= lost if sense == "max" else won <= lost
                assert [*map(float, lines["after"])] == then.probabilities[:, 1].tolist()
                checked += 1
    assert checked


def test_anova_shows_its_effects_in_the_units_of_the_objective(tmp_path):
    path = tmp_path / "run.eda"
    edatui.maximize(
        lambda x: x[:2] @ [4, -6], 9, algorithm="anova:population=30", seed=1, session=path
    )
    with edatui.load(path) as session:
        lines = rows(drawn(Model, session, (40, 12)))
    assert lines[2:6] == [["x1=0", "+3"], ["x1=1", "-3"], ["x0=0", "-2"], ["x0=1", "+2"]]


def test_a_plugins_tables_are_drawn_for_the_inspected_position():
    lines = rows(drawn(Model, showing(PAIRS), (50, 8), position=5))
    assert lines[0] == ["Pairs:", "x3", "x5"]
    assert lines[2:5] == [
        ["00", "0.250", "0.125"],
        ["11", "0.500", "1e-09"],
        ["others", "0.250", "0.875"],
    ]
    assert "D(p, q) = 1.5 bits" in drawn(Model, showing(PAIRS))
    assert "x4" in drawn(Model, showing(PAIRS), position=4)
    lines = rows(drawn(Model, showing(TREE), (50, 8)))
    assert " ".join(lines[0]) == "Tree: P(x2=1 | x0 x7)"
    assert lines[2:6] == [
        ["x0=0", "0.100"],
        ["x0=1"],
        ["├", "x7=0", "0.200"],
        ["└", "x7=1", "0.900"],
    ]
    lines = rows(drawn(Model, showing(TREE), (50, 6)))
    assert lines[2:5] == [["0*", "0.100"], ["10", "0.200"], ["11", "0.900"]]


SESSIONS = [
    showing(PAIRS, TREE, SUMS, MERGE),
    showing(PAIR, MERGE, symbols=12, labels=[f"名[b]{i}" for i in range(12)]),
    showing(),
]


@given(
    session=st.sampled_from(SESSIONS),
    size=st.tuples(st.integers(0, 170), st.integers(0, 30)),
    palette=st.sampled_from([DARK, PLAIN]),
    position=st.none() | st.integers(0, 13),
)
def test_it_draws_at_any_size(session, size, palette, position):
    text = drawn(Model, session, size, palette, position=position)
    assert text.count("\n") == max(size[1] - 1, 0)


@pytest.mark.parametrize(("steps", "words"), [(5, "as of evaluation 200"), (7, "not recorded")])
def test_a_frame_with_no_numbers_shows_the_last_of_its_own_population(steps, words):
    writer = Writer.create(header(), None)
    frames = [
        frame(step, explain=lambda step=step: Explanation([PAIRS]) if step < 3 else LEFT_OUT)
        for step in range(1, steps + 1)
    ]
    write(writer, frames)
    assert words in drawn(Model, Session(writer.store))


class Explainer(edatui.Algorithm):
    name = "explainer"

    def steps(self, search):
        while True:
            search.evaluate(search.random_strings(5))
            yield edatui.View(np.full((search.n, 2), 0.5), explain=lambda: 1 / 0)


def test_a_model_is_explained_only_for_a_session(tmp_path):
    assert edatui.run("onemax:n=50", algorithm=Explainer(), budget=20).evaluations == 20
    with pytest.raises(edatui.PluginError, match="division by zero"):
        run(tmp_path, "onemax:n=50", algorithm=Explainer(), budget=20)


class Ones:
    def sample(self, count, search):
        return np.ones((count, search.n))

    def view(self, strings):
        return edatui.View(np.eye(2)[strings[0]])


class Stubborn(edatui.Eda):
    name = "stubborn"

    def fit(self, selected):
        return Ones()


def test_a_model_that_does_not_explain_itself_is_shown_by_its_marginals(tmp_path):
    with run(tmp_path, "onemax:n=20", algorithm=Stubborn(population=32)) as session:
        first, last = (frame.picture for frame in session.frames)
        p = first.sample[first.selected, 0].mean()
        assert ["1", f"{p:.3f}", "1.000"] in rows(drawn(Model, session))
    assert last.explanation.divergence is None


class Forgetful(edatui.Algorithm):
    name = "forgetful"

    def steps(self, search):
        search.evaluate(search.random_strings(5))
        yield edatui.View(np.full((search.n, 2), 0.5), source="best string")


def test_the_engine_supplies_the_best_string_as_a_source(tmp_path):
    with run(tmp_path, "onemax:n=30", algorithm=Forgetful()) as session:
        shown = session.frames[-1].probabilities
    result = edatui.run("onemax:n=30", algorithm=Forgetful(), seed=1)
    assert shown[:, 1].tolist() == result.probabilities[:, 1].tolist() == result.best.tolist()


def picture_of(**view):
    view = {"probabilities": np.full((8, 2), 0.5)} | view
    return take_picture(edatui.View(**view), np.full(8, 2), True)


def explaining(**changes):
    return {"explain": lambda: Explanation([dataclasses.replace(PAIRS, **changes)])}


def test_a_frame_keeps_only_so_much():
    long = dataclasses.replace(PAIRS, symbols=np.ones((9999, 2)), columns={"p": np.ones(9999)})
    tables = picture_of(explain=lambda: Explanation([long] * 9)).explanation.tables
    assert [len(table.symbols) for table in tables] == [MOST_ROWS] * 4


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ({"dependency": np.full((8, 8), np.nan)}, "a NaN in dependency"),
        ({"dependency": lambda shown: np.full((8, 8), np.inf)}, "an infinity in dependency"),
        ({"probabilities": np.full((8, 2), np.nan)}, "a NaN in probabilities"),
        ({"tree": np.full((7, 3), np.nan)}, "a NaN in tree"),
        ({"facts": {"fit": [np.nan]}}, "a NaN in facts"),
        ({"explain": lambda: Explanation(divergence=np.nan)}, "divergence is a NaN"),
        ({"explain": Explanation()}, "explain must be a function"),
        (explaining(columns={"p": [0, np.nan]}), "'Pairs' holds a NaN in 'p'"),
        (explaining(columns={"p": [0]}), "one number in 'p' for each pattern"),
        (explaining(positions=[3, 8]), "a position out of range"),
        (explaining(positions=[3]), "a row of symbols for each pattern"),
        (explaining(symbols=[[0, 0], [1, 2]]), "a symbol outside its alphabet"),
        (explaining(kind="merges"), "needs the column 'step'"),
        (explaining(kind="pie"), "has the kind 'pie'"),
    ],
)
def test_a_flaw_in_a_view_is_named(view, message):
    with pytest.raises((ValueError, TypeError), match=message):
        picture_of(**view)


def test_auto_tells_why_its_best_has_jumped(tmp_path):
    with run(tmp_path, "trap:n=32,k=4,shuffle=true") as session:
        last = session.frames[-1]
        jump, terms = last.picture.explanation.tables
        parts, rise = session.header.parts, np.diff(session.curve["value"][-2:])[0]
        assert "Why the best last jumped" in drawn(Model, session)
    # A block of zeros is worth 3 and one of ones 4; a single one makes it 2.
    assert all(sorted(row) in map(sorted, parts) for row in jump.positions.tolist())
    assert jump.symbols.all() and jump.columns["as one"].sum() == rise
    assert set(jump.columns["apart"]) == {-4}
    assert len(terms.symbols) == last.picture.facts["terms"]
