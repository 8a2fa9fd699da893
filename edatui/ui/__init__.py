"""The terminal UI. Textual is imported only when it opens, so that defining a panel is cheap."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edatui.core.result import Result
    from edatui.engine.run import Run
    from edatui.registry.catalog import Registry
    from edatui.session.reader import Session
    from edatui.ui.lessons.lesson import Lesson


def watch(run: "Run", registry: "Registry") -> "Result":
    """Start a run that was planned as `watched`, and show it until the user quits."""
    from edatui.ui.app import UiError
    from edatui.ui.player import Player
    from edatui.ui.viewer import Viewer

    assert run.session, "a watched run is recorded"
    try:
        Viewer(Player([run.session], registry, runs=[run])).show()
    except UiError as error:
        # As any other failure of a run, so that its result is not lost.
        run.error, error.result = run.error or error, run.stop()
    finally:
        result = run.stop()
    return result


def replay(sessions: "list[Session]", registry: "Registry") -> None:
    """Play a session, or compare several. Raises KeyboardInterrupt if a signal ends it."""
    from edatui.session.reader import load
    from edatui.ui.player import Player
    from edatui.ui.viewer import Viewer

    while True:
        app = Viewer(Player(sessions, registry))
        app.show()
        if app.signal:
            raise KeyboardInterrupt
        if not app.outdated:
            return
        sessions = [load(one.path) if one.path and one.replaced else one for one in sessions]


def teach(lesson: "Lesson", registry: "Registry") -> None:
    """Play a lesson. Raises KeyboardInterrupt if a signal ends it."""
    from edatui.ui.lessons.player import LessonPlayer
    from edatui.ui.viewer import Viewer

    runs = lesson.make_runs(registry)
    try:
        app = Viewer(LessonPlayer(lesson, runs, registry))
        app.show()
    finally:
        for run in runs:
            run.stop()
    if app.signal:
        raise KeyboardInterrupt


def launch(registry: "Registry") -> "Result | None":
    """Open the launcher, and give the result of the last run that it started.

    If a signal ends it, raises KeyboardInterrupt with that result as its argument.
    """
    from edatui.ui.launcher.app import LauncherApp

    app = LauncherApp(registry)
    try:
        app.show()
    finally:
        result = app.last_result()
    if app.signal:
        raise KeyboardInterrupt(result)
    return result
