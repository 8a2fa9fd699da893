"""The launcher's screen: three choosers, the limits, lessons and recent sessions."""

import os
from pathlib import Path
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Button, OptionList, Static

from edatui.core.component import FileProblem
from edatui.core.errors import InputError, explain
from edatui.core.text import printable
from edatui.engine.options import Options
from edatui.engine.plan import DEFAULT_ALGORITHM
from edatui.registry.catalog import Registry
from edatui.registry.spec import build_options
from edatui.ui.bars import KeyHints
from edatui.ui.launcher.chooser import DEFAULT, Chooser
from edatui.ui.launcher.files import FilePicker, recent_sessions
from edatui.ui.launcher.form import Explained, Parameter
from edatui.ui.launcher.order import SESSION_FOLDER, Order
from edatui.ui.lessons.lesson import Lesson, built_in

_LESSONS = list(built_in().values())
_LIMITS = {
    "seed": {"default": "drawn", "description": "Makes the run repeatable"},
    "budget": {"default": "none", "description": "Stop after this many evaluations"},
    "time": {"default": "none", "description": "Stop after this many seconds"},
    "target": {"default": "optimum", "description": "Stop at this value; none runs on"},
}
_HINTS = [
    ("r", "run"),
    (f"1-{len(_LESSONS)}", "lessons"),
    ("f", "open a file"),
    ("tab", "next"),
    ("c", "copy command"),
    ("t", "theme"),
    ("q", "quit"),
]


class Wanted(Message):
    """The user asks for a run, for a lesson, or for the replay of a session file."""

    def __init__(self, what: Order | Lesson | Path) -> None:
        super().__init__()
        self.what = what


class Launcher(Screen[None]):
    CSS_PATH = "launcher.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (120, "wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "low"), (34, "tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        ("r,ctrl+r", "run", "Run"),
        ("f,ctrl+o", "pick_file", "Open a file"),
        ("c", "copy_command", "Copy the command"),
        ("escape", "leave_form", "Leave the form"),
        *((str(i + 1), f"teach({i})", each.title) for i, each in enumerate(_LESSONS)),
    ]

    def __init__(self, registry: Registry) -> None:
        super().__init__()
        self._registry = registry
        self._problem = Chooser(registry.problems, "trap")
        self._algorithm = Chooser(registry.algorithms, DEFAULT_ALGORITHM)
        self._selection = Chooser(registry.selections, DEFAULT)
        self._limits: dict[str, Any] = {}
        self._recent: list[Path] = []
        self._order: Order | None = None

    def compose(self) -> ComposeResult:
        tagline = "  Evolutionary algorithms, and a live view of what they learn", "$text-muted"
        yield Static(Content.assemble(("edatui", "bold $accent"), tagline), id="masthead")
        with Horizontal(id="shortcuts"):
            yield _titled(OptionList(*_lesson_lines(), id="demos"), "Lessons")
            yield _titled(OptionList(id="recent"), "Recent sessions")
        yield Horizontal(self._problem, self._algorithm, self._selection, id="choosers")
        yield Horizontal(*(Parameter(*item, self._limits) for item in _LIMITS.items()), id="limits")
        yield Static(markup=False, id="explanation")
        with Horizontal(id="go"):
            yield Static(markup=False, id="command")
            yield Button("▶ Run", "primary", compact=True, action="screen.run")
        yield KeyHints(lambda: _HINTS)

    def on_mount(self) -> None:
        self.action_leave_form()

    def action_leave_form(self) -> None:
        self._problem.query_one(OptionList).focus()

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self._list_recent)

    def _list_recent(self) -> None:
        found, listing = recent_sessions(SESSION_FOLDER), self.query_one("#recent", OptionList)
        self._recent = [path for path, _ in found]
        listing.set_options([line for _, line in found] or [f"Runs are kept in {SESSION_FOLDER}/"])
        listing.disabled = not found

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_list.id == "demos":
            self.action_teach(event.option_index)
        elif event.option_list.id == "recent":
            self.post_message(Wanted(self._recent[event.option_index]))

    def on_descendant_blur(self) -> None:
        if not self.query("Parameter:focus-within, Chooser:focus-within"):
            self.query_one("#explanation", Static).update("")

    def on_explained(self, message: Explained) -> None:
        self.query_one("#explanation", Static).update(message.text)

    def on_edited(self) -> None:
        usual = self._registry.algorithms.find(self._algorithm.chosen).default_selection
        self._selection.disabled = usual is None
        if usual is None or self._selection.chosen == DEFAULT:
            name = self._algorithm.chosen
            about = f"{name} uses {usual.spec()}." if usual else f"{name} uses no selection scheme."
            self._selection.about.update(printable(about))
        try:
            self._order = self._read_order()
            text = f"$ {self._order.command_line(self._registry)}"
        except Exception as error:
            self._order, text = None, f"✗ {explain(error)}"
        command = self.query_one("#command", Static)
        command.set_class(self._order is None, "wrong").update(printable(text))
        self.query_one(Button).disabled = self._order is None

    def _read_order(self) -> Order:
        problem, algorithm = self._problem.component(), self._algorithm.component()
        assert problem and algorithm, "only a selection can be left to its default"
        if isinstance(problem, FileProblem) and not os.path.isfile(problem.file):
            raise InputError(f"there is no file {problem.file}; f opens a picker")
        build_options(Options, "run", self._limits)
        selection = self._selection.component()
        settings = {"selection": selection.spec()} if selection else {}
        return Order(problem.spec(), algorithm.spec(), settings | self._limits)

    def action_run(self) -> None:
        self.on_edited()
        if self._order:
            self.post_message(Wanted(self._order))

    def on_input_submitted(self) -> None:
        self.action_run()

    def action_teach(self, index: int) -> None:
        self.post_message(Wanted(_LESSONS[index]))

    def action_copy_command(self) -> None:
        if self._order:
            self.app.copy_to_clipboard(self._order.command_line(self._registry))
            self.notify("The command was sent to the terminal's clipboard.")

    def action_pick_file(self) -> None:
        self.app.push_screen(FilePicker(), self._take_file)

    async def _take_file(self, path: Path | None) -> None:
        if path is None:
            return
        if path.suffix == ".eda":
            self.post_message(Wanted(path))
            return
        formats, name = self._registry.formats(), self._problem.chosen
        for each in formats:
            self._problem.values[each]["file"] = str(path)
        try:
            name = self._registry.problem(path).name
        except InputError:
            if name not in formats:
                name = min(formats)
                self.notify("The file's name does not tell its format: choose it in the list.")
        await self._problem.choose(name)


def _titled(listing: OptionList, title: str) -> OptionList:
    listing.border_title = title
    return listing


def _lesson_lines() -> list[Content]:
    return [
        Content.assemble((f"{number} ", "$accent"), f"{lesson.title:<30}", (lesson.summary, "dim"))
        for number, lesson in enumerate(_LESSONS, 1)
    ]
