"""Sheets that open over the player: the help, the output, one trial, and questions."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static

from edatui.core.text import printable
from edatui.ui.panel import Scene
from edatui.ui.panels.trial_details import changes_from_best, facts_of
from edatui.ui.picture_file import Format, formats
from edatui.ui.trial_list import Trial

_UPDATE_SECONDS = 0.5
_MOST_LINES = 200
_READING = {
    "Fitness": "The best value so far, and the mean and spread of the values in each step.",
    "Probabilities": "What the model expects at each position; below, its history, oldest first. "
    "Each symbol has a colour, and grey is undecided.",
    "Linkage": "Which positions the model treats together. A trap is solved only by a model "
    "that finds its parts.",
    "Strings": "The best string so far, and a sample of the population, selected rows first.",
    "Model": "The numbers inside the model, for the inspected position. p is the selected strings' "
    "distribution, q the model fitted to it, and D(p, q) the distance from p to q.",
    "Trials": "Each call of the objective. The selected one's values are marked where they differ "
    "from the best's. Once the table is picked or enlarged, pgup, pgdn, home and end move in it. "
    "Its title gives the evaluations that each method has spent, and after ★ its new bests.",
    "Effects": "Each variable's share of the variation among the trials, and how far each of its "
    "values moves the mean. A row with × is an interaction, which counts in its variables' shares "
    "too. The fit is the cross-validated R² of the model behind these.",
}


class Sheet(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape,q,question_mark,l,d", "dismiss", "Close")]

    def page(self, title: str) -> VerticalScroll:
        page = VerticalScroll(classes="sheet")
        page.border_title, page.border_subtitle = title, "↑↓ scroll · esc close"
        return page


class Help(Sheet):
    def __init__(
        self, sections: Mapping[str, Sequence[Binding]], reading: Mapping[str, str] = _READING
    ) -> None:
        super().__init__()
        self._sections, self._reading = list(sections.items()), reading

    def compose(self) -> ComposeResult:
        with self.page("Help"):
            with Horizontal(classes="keys"):
                yield from map(_key_column, (self._sections[:3], self._sections[3:]))
            for title, text in self._reading.items():
                yield Static(Content.assemble((f"{title}  ", "bold $primary"), text))


def _key_column(sections: list[tuple[str, Sequence[Binding]]]) -> Static:
    lines = []
    for section, keys in sections:
        lines.append(Content.styled(section, "bold $primary"))
        for key in keys:
            lines.append(Content.assemble((f"{key.key_display:<7}", "$accent"), key.description))
        lines.append(Content())
    return Static(Content("\n").join(lines))


class Output(Sheet):
    def __init__(self, read: Callable[[], str]) -> None:
        super().__init__()
        self._read = read

    def compose(self) -> ComposeResult:
        with self.page("Output"):
            yield Static(markup=False)

    def on_mount(self) -> None:
        self._update()
        self.query_one(VerticalScroll).anchor()
        self.set_interval(_UPDATE_SECONDS, self._update)

    def _update(self) -> None:
        lines = self._read().splitlines()[-_MOST_LINES:]
        self.query_one(Static).update("\n".join(lines) or "Nothing has been printed.")


class TrialSheet(Sheet):
    """All that is known of one trial, which may still be running."""

    def __init__(self, scene: Scene, trial: Trial) -> None:
        super().__init__()
        self._track, self._trial_id = scene.track, trial.id
        self._changed = changes_from_best(scene, trial)

    def compose(self) -> ComposeResult:
        with self.page(f"Trial {self._trial_id}"):
            yield Static()

    def on_mount(self) -> None:
        self._update()
        self.set_interval(_UPDATE_SECONDS, self._update)

    def _update(self) -> None:
        track = self._track
        if (row := track.trials.row_of(self._trial_id)) is None:
            return
        trial, gap = track.trials.trial(row), Content("  ")
        facts = {"state": trial.state} | facts_of(trial)
        values = [
            _named(name and f"{name}=", text, "bold $success" if name in self._changed else "bold")
            for name, text in track.texts_of(trial.string).items()
        ]
        sections = {
            "Error": Content.styled(printable(trial.error), "$error"),
            "Configuration": gap.join(values),
            "Output": Content(track.output_of(trial.id).strip("\n")),
        }
        parts = [gap.join(_named(f"{name.rstrip()} ", text) for name, text in facts.items())]
        parts += [
            Content.assemble((f"{title}\n", "bold $primary"), body)
            for title, body in sections.items()
            if body
        ]
        self.query_one(Static).update(Content("\n\n").join(parts))


def _named(name: str, text: str, style: str = "bold") -> Content:
    return Content.assemble((printable(name), "$text-muted"), (printable(text), style))


class FigureChoice(ModalScreen[tuple[int, Format]]):
    """Which of the panels to save, and in what format."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("p", "save('pdf')", "PDF"),
        ("s", "save('svg')", "SVG"),
        ("escape,q", "dismiss", "Close"),
    ]

    def __init__(self, titles: list[str], first: int) -> None:
        super().__init__()
        self._list = OptionList(*map(printable, titles), markup=False, compact=True)
        self._list.highlighted = first

    def compose(self) -> ComposeResult:
        usual, *others = formats()
        keys = {"enter": usual.upper()} | {each[0]: each.upper() for each in others}
        spans = [((key, "$accent"), f" {name}   ") for key, name in keys.items()]
        with Vertical(classes="sheet") as box:
            box.border_title, box.border_subtitle = "Save a figure", "↑↓ choose · esc close"
            yield self._list
            yield Static(Content.assemble("\n", *(span for pair in spans for span in pair)))

    def on_option_list_option_selected(self) -> None:
        self.action_save(formats()[0])

    def action_save(self, format: Format) -> None:
        self.dismiss((self._list.highlighted or 0, format))


class Question(ModalScreen[bool]):
    """Whether to stop a costly run."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("y,q", "dismiss(True)", "Stop"),
        ("n,escape", "dismiss(False)", "Go on"),
    ]

    def __init__(self, cost: str) -> None:
        super().__init__()
        self._cost = printable(cost)

    def compose(self) -> ComposeResult:
        with Vertical(classes="sheet") as box:
            box.border_title = "Stop the run?"
            keys = ("y", "$accent"), " stop it and leave    ", ("n", "$accent"), " let it go on"
            yield Static(Content.assemble(f"{self._cost}\n\n", *keys))
