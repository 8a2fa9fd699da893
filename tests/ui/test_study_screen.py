import asyncio

import pytest

from edatui.registry.catalog import default_registry
from edatui.studies.grid import make_design
from edatui.studies.options import StudyOptions
from edatui.studies.runner import Study
from edatui.ui.player import Player
from edatui.ui.study.screen import StudyApp


def app_of(problems, algorithms, **settings):
    registry = default_registry()
    options = StudyOptions(seeds=3, budget=3000, **settings)
    design = make_design(registry, list(map(registry.problem, problems)), algorithms, options)
    return StudyApp(Study(design), registry)


async def until(pilot, condition):
    async with asyncio.timeout(200):
        while not condition():
            await pilot.pause(0.05)


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
def test_the_table_and_plots_fill_in_and_a_run_opens_in_the_player(size):
    app = app_of(["onemax", "trap"], ["umda", "hillclimb"], sizes=(20, 40), bisect=True)
    screen = app.study_screen

    async def use():
        async with app.run_test(size=size) as pilot:
            await until(pilot, lambda: "/3" in screen.table.get_cell("7", "solved").plain)
            await until(pilot, lambda: not screen.study.running)
            await pilot.pause(0.3)
            cell = screen.study.report().cells[0]
            assert screen.table.get_cell("0", "population").plain == str(cell.population)
            # Two sizes are too few for a fit.
            assert all("umda" in str(p.canvas) and "^" not in str(p.canvas) for p in screen.plots)
            await pilot.press("enter", "down", "enter")
            await until(pilot, lambda: isinstance(app.screen, Player) and screen.opened.result)
            key, outcome = screen.study.schedules[0].measured[1]
            result = screen.opened.result
            assert (result.seed, result.evaluations) == (key.seed, outcome.evaluations)
            await pilot.press("escape", "s")
            assert "umda vs hillclimb" in str(app.screen.query(".figures").last().content)
            await pilot.press("escape", "p", "p", "p", "t", *["down"] * 4)
            assert "trap" in screen.plots[0].border_title

    asyncio.run(use())


def test_a_tiny_terminal_and_a_study_of_one_point_break_nothing():
    app = app_of(["onemax:n=5"], ["hillclimb"])

    async def use():
        async with app.run_test(size=(20, 6)) as pilot:
            await until(
                pilot, lambda: app.study_screen.table.get_cell("0", "solved").plain == "3/3"
            )
            await pilot.resize_terminal(60, 20)
            await pilot.pause()
            assert "●" in str(app.study_screen.plots[0].canvas).split("\n", 1)[1]

    asyncio.run(use())
