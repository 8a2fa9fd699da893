"""The player's keys, declared once for the keyboard, the help and the command palette."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from textual.binding import Binding
from textual.command import DiscoveryHit, Hit, Hits, Provider


def _key(keys: str, action: str, description: str = "", shown_as: str | None = None) -> Binding:
    return Binding(keys, action, description, show=False, key_display=shown_as or keys)


SECTIONS = {
    "Playing": [
        _key("space", "play", "Pause or play"),
        _key("left", "step(-1)", "Step back", "←"),
        _key("right", "step(1)", "Step on", "→"),
        _key("pageup", "page(-1)", "Back a tenth", "pgup"),
        _key("pagedown", "page(1)", "On a tenth", "pgdn"),
        _key("home", "to_end(-1)", "Go to the start"),
        _key("end", "to_end(1)", "Go to the end, or live"),
        _key("b", "seek_best", "Go to the best's frame"),
        _key("plus,equals_sign", "speed(1)", "Play faster", "+"),
        _key("minus", "speed(-1)", "Play slower", "-"),
    ],
    "The search": [
        _key("p", "pause_search", "Pause it, or go on"),
        _key("s", "stop_search", "Stop it and stay here"),
        _key("l", "output", "Show what it printed"),
        _key("c", "copy_best", "Copy the best string"),
        _key("q", "quit", "Quit, with the result"),
    ],
    "Trials": [
        _key("down", "move(1)", "Select the next", "↓"),
        _key("up", "move(-1)", "Select the one before", "↑"),
        _key("O", "sort(True)", "Reverse the order"),
        _key("d", "details", "Show the selected in full"),
    ],
    "Panels": [
        _key("tab", "next_panel(1)", "Next panel"),
        _key("enter", "enlarge", "Enlarge a panel", "1-9 ⏎"),
        _key("y", "switch('log_values')", "Log axis for values"),
        _key("x", "switch('log_evaluations')", "Log axis for evaluations"),
        _key("right_square_bracket", "inspect(1)", "Inspect the next position", "↓ ]"),
        _key("left_square_bracket", "inspect(-1)", "Inspect the one before", "↑ ["),
        _key("z", "zoom(1)", "Zoom in on positions"),
        _key("Z", "zoom(-1)", "Zoom out"),
        _key("o", "sort", "Sort trials, or positions"),
        _key("v", "linkage_view", "Next linkage view or table"),
        _key("escape", "back", "Back", "esc"),
    ],
    "The screen": [
        _key("f", "figure", "Save a panel as a figure"),
        _key("t", "app.switch_theme", "Dark or light theme"),
        _key("ctrl+p", "app.command_palette", "Command palette", "^p"),
        _key("question_mark,f1", "help", "Help", "?"),
    ],
}
LESSON_KEYS = [
    _key("n", "caption(1)", "Go to the next caption"),
    _key("N", "caption(-1)", "Go to the one before"),
]
LESSON_SECTIONS = {"The lesson": LESSON_KEYS} | {
    name: keys for name, keys in SECTIONS.items() if name != "The search"
}
PLAYER_KEYS = [
    *(key for keys in SECTIONS.values() for key in keys),
    _key("shift+left", "jump(-0.1)"),
    _key("shift+right", "jump(0.1)"),
    _key("shift+tab", "next_panel(-1)"),
    *(_key(str(number), f"enlarge({number})") for number in range(1, 10)),
]


class PlayerCommands(Provider):
    def _commands(self) -> Iterator[tuple[str, Callable[[], object], str]]:
        for key in chain(*getattr(self.screen, "SECTIONS", SECTIONS).values()):
            if self.screen.check_action(key.action, ()) and "palette" not in key.action:
                command = partial(self.app.run_action, key.action, self.screen)
                yield key.description, command, f"key: {key.key_display}".replace("[", r"\[")

    async def discover(self) -> Hits:
        for name, command, hint in self._commands():
            yield DiscoveryHit(name, command, help=hint)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for name, command, hint in self._commands():
            if score := matcher.match(name):
                yield Hit(score, matcher.highlight(name), command, help=hint)
