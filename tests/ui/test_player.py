import time
from types import SimpleNamespace

import pytest

import edatui
from edatui.engine.custom import function_problem
from edatui.engine.options import Options
from edatui.engine.plan import make_plan
from edatui.engine.run import Run
from edatui.registry.catalog import default_registry
from edatui.session.writer import Writer
from edatui.ui.palette import LIGHT
from edatui.ui.player import Player
from edatui.ui.screenshot import lines_of
from edatui.ui.viewer import Viewer
from tests.ui.scenery import SHAPES, drive, frame, header, recorded, screen_after, viewer, write

TITLES = ("Fitness", "Probabilities", "Linkage", "Strings")


def titles_in(screen):
    return [title for title in TITLES if title in screen]


@pytest.mark.parametrize("shape", SHAPES)
def test_looks_of_each_model(shape, snapshot):
    assert screen_after(viewer(recorded(shape), at=700)) == snapshot


def test_looks_of_a_comparison(snapshot):
    sessions = recorded("none", 5, algorithm="first"), recorded("tree", algorithm="second")
    assert screen_after(viewer(*sessions, at=700), size=(120, 36)) == snapshot


def test_looks_without_colour(snapshot, monkeypatch):
    async def script(hands):
        screen = await hands.press()
        styles = {segment.style for line in lines_of(hands.app) for segment in line}
        colours = {colour for style in styles for colour in (style.color, style.bgcolor)}
        assert all(colour is None or colour.is_default for colour in colours)
        return screen

    monkeypatch.setenv("NO_COLOR", "1")
    assert drive(viewer(recorded(), at=700), script) == snapshot


def test_keys_move_one_cursor():
    async def script(hands):
        for key, count in [("home", 100), ("right", 200), ("end", 800), ("left", 700), ("b", 800)]:
            screen = await hands.press(key)
            assert f"evaluations {count} " in screen
            assert screen.count(f"best {count // 100 + 3} ") == 2
        assert "▶ playing ×2" in await hands.press("home", "+", "space")
        await hands.wait_for("■ end")

    drive(viewer(recorded()), script)


def test_panels_are_enlarged_and_stepped_through():
    async def script(hands):
        assert titles_in(await hands.press("3")) == ["Linkage"]
        assert titles_in(await hands.press("tab")) == ["Strings"]
        assert titles_in(await hands.press("escape", "9")) == list(TITLES)
        assert titles_in(await hands.press("tab", "tab", "enter")) == ["Probabilities"]

    drive(viewer(recorded()), script)


def test_the_mouse_seeks_and_inspects():
    async def script(hands):
        await hands.pilot.click("Timeline", offset=(19, 0))
        assert "evaluations 100 " in await hands.press()
        await hands.pilot.click(".panel-2", offset=(1 + 5 + 3 * 4, 3))
        assert "position 4" in await hands.press()
        assert "position 5" in await hands.press("down")
        assert "position 9" in await hands.press("o", "down")
        await hands.pilot.click(".panel-1", offset=(33, 4))
        assert "evaluations 800 " in await hands.press()

    drive(viewer(recorded()), script)


def test_help_palette_theme_and_copy():
    async def script(hands):
        assert "Copy the best string" in await hands.press("?")
        await hands.press("escape", "c", "t")
        assert hands.app.clipboard == "111111111110"
        assert all(widget.canvas.palette is LIGHT for widget in hands.app.player.grid.shown)
        await hands.press("ctrl+p", *"the start")
        await hands.wait_for("key: home")
        await hands.press("enter")
        await hands.wait_for("evaluations 100 ")

    drive(viewer(recorded()), script)


def test_text_from_a_session_is_never_markup():
    def session(name):
        view = {"phase": "[/b]\x1b[2J", "facts": {"[red]": "[/]"}}
        return recorded("none", view=view, problem="[@click=quit]p[/]", algorithm=name)

    screen = screen_after(viewer(session("[/i]"), session("[b]x")), size=(140, 50))
    for text in ("[@click=quit]p[/]", "Linkage · A [/i]", "[/b]\ufffd[2J  [red] [/]"):
        assert text in screen


def test_plugin_panels_appear_when_they_apply_and_fail_alone():
    class Steps(edatui.Panel):
        title = "[b]Steps"

        def applies(self, frame):
            return frame.step > 4

        def draw(self, canvas, scene):
            canvas.text(0, 0, f"step {scene.frame.step} gives {1 // (8 - scene.frame.step)}")

    async def script(hands):
        assert "Steps" not in await hands.wait_for("is not a subclass")
        assert "step 7 gives 1" in await hands.press("end", "left")
        screen = await hands.press("end")
        assert "ZeroDivisionError" in screen and "[b]Steps" in screen
        assert titles_in(screen) == list(TITLES)

    registry = SimpleNamespace(panels=lambda: [Steps, int])
    drive(viewer(recorded(), at=0, registry=registry), script, (160, 40))


def test_a_session_that_another_writes_is_followed(tmp_path):
    writer = Writer.create(header(), tmp_path / "live.eda")

    async def script(hands):
        assert "Compiling kernels" in await hands.press()
        write(writer, [frame(20)], "running")
        assert "● live" in await hands.wait_for("evaluations 2,000")
        write(writer, [frame(21)], stop="error", error=f"failed on {'01' * 400}: [b]reason")
        assert "[b]reason" in await hands.wait_for("evaluations 2,100")

    with edatui.load(tmp_path / "live.eda") as session:
        drive(Viewer(Player([session])), script)


def test_a_damaged_frame_leaves_the_rest_playable():
    async def script(hands):
        assert "damaged" in await hands.press()
        assert "3 of 4" in await hands.press("left")

    session = recorded()
    session.store.rows("UPDATE frames SET data = x'00' WHERE evaluations = 800")
    drive(viewer(session), script, (120, 30))


def test_the_search_is_paused_and_stopped_from_the_player():
    def slow(x):
        time.sleep(0.002)
        return float(x.sum())

    async def script(hands):
        # The first generation is far from done, and there is a curve all the same.
        screen = await hands.wait_for("━ best")
        assert "Waiting for the first step" in screen
        await hands.press("p")
        await hands.wait_for("search paused")
        await hands.press("s")
        await hands.wait_for("finished: stopped")

    options = Options(algorithm="umda:population=500000", watched=True)
    problem = function_problem(edatui.Objective(slow, 40))
    run = Run(make_plan(default_registry(), problem, options))
    try:
        drive(Viewer(Player([run.session], runs=[run])), script)
    finally:
        result = run.stop()
    assert result.stop == "interrupted" and result.value > 0


def test_v_shows_another_view_or_says_that_there_is_none():
    screen = screen_after(viewer(recorded("tree")), "1", "v", "v")
    assert titles_in(screen) == ["Linkage"] and "v view 2 of" in screen
    screen = screen_after(viewer(recorded("none")), "v")
    assert "no other view" in screen and "v view" not in screen


def test_a_lone_plugin_panel_takes_the_next_number():
    class Shown(edatui.Panel):
        title = "Shown"

        def draw(self, canvas, scene):
            canvas.message("drawn")

    class Never(Shown):
        def applies(self, frame):
            return False

    registry = SimpleNamespace(panels=lambda: [Never, Shown])
    screen = screen_after(viewer(recorded(), registry=registry), "5")
    assert "5 Shown" in screen and not titles_in(screen)


def test_the_model_panel_waits_behind_its_number_in_a_narrow_window(tmp_path):
    async def script(hands):
        assert "5 Model" not in await hands.wait_for("1-5 panels")
        before = await hands.press("5")
        await hands.pilot.click(".extra", offset=(5, 5))
        assert "failed" not in before and await hands.press() != before
        assert await hands.press() != await hands.press("v")
        await hands.pilot.resize_terminal(160, 40)
        screen = await hands.press("escape")
        assert "5 Model" in screen and titles_in(screen) == list(TITLES)

    edatui.run("trap:n=20", algorithm="ecga", budget=900, seed=1, session=tmp_path / "run.eda")
    with edatui.load(tmp_path / "run.eda") as session:
        drive(viewer(session, registry=default_registry()), script)
