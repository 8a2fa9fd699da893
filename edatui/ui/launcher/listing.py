"""Lists that typing narrows down, and the line that is typed in."""

from collections.abc import Mapping
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option


class Listing(OptionList):
    def __init__(self, id: str | None = None, compact: bool = False) -> None:
        super().__init__(id=id, compact=compact)
        self._entries: Mapping[str, Content] = {}
        self._texts: Mapping[str, str] = {}
        #: Only the lines that have all these words are listed.
        self.words = ""

    @property
    def current(self) -> str | None:
        option = self.highlighted_option
        return option.id if option else None

    def fill(self, lines: Mapping[str, Content], texts: Mapping[str, str] | None = None) -> None:
        """`texts` are searched in place of the lines, which may be cut short."""
        self._entries = lines
        self._texts = texts or {key: f"{key} {line.plain}" for key, line in lines.items()}
        self._list(self.current)

    def narrow(self, words: str) -> None:
        if words != self.words:
            self.words = words
            self._list(None if words else self.current)

    def _list(self, wanted: str | None) -> None:
        words = self.words.casefold().split()
        keys = [
            key for key in self._entries if all(w in self._texts[key].casefold() for w in words)
        ]
        # A name that starts with the word goes before a summary that merely has it.
        keys.sort(key=lambda key: not all(map(key.casefold().startswith, words[:1])))
        options = [Option(self._entries[key], key) for key in keys]
        self.set_options(options or [Option("Nothing matches.", disabled=True)])
        if keys:
            self.highlighted = keys.index(wanted) if wanted in keys else 0


class Filter(Input):
    """Enter goes back to the narrowed list, and Escape to the whole one."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("escape", "close", "Show all"),
        ("down", "move(1)", "Next"),
        ("up", "move(-1)", "Before"),
    ]

    def __init__(self) -> None:
        super().__init__(
            placeholder="filter: type some words · ⏎ keep · esc show all", compact=True
        )
        self._listing: Listing | None = None

    def open(self, listing: Listing) -> None:
        if listing is not self._listing:
            self.clear_filter()
        self._listing = listing
        self.screen.add_class("filtering")
        self.focus()

    def clear_filter(self) -> None:
        self.value = ""
        self.screen.remove_class("filtering")
        if self._listing:
            self._listing.narrow("")

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        if self._listing:
            self._listing.narrow(self.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if self._listing:
            self._listing.focus()
        if not self.value:
            self.clear_filter()

    def action_close(self) -> None:
        if self._listing:
            self._listing.focus()
        self.clear_filter()

    def action_move(self, steps: int) -> None:
        if listing := self._listing:
            (listing.action_cursor_down if steps > 0 else listing.action_cursor_up)()
