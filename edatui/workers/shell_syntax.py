"""Reading a POSIX shell command far enough to know where each of its placeholders stands."""

import enum
import re
from dataclasses import dataclass, field

from edatui.core.errors import InputError

#: Stands in a word's text for what is known only when the command runs.
UNKNOWN = "\0"
#: Words that may come before a command's name.
_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{")

_DOCUMENT_END = "EDATUI_END_OF_DOCUMENT"
_WORD_ENDS = " \t\n;&|()<>"
_REDIRECTION = re.compile(r"\d*(<<<|<<-|<<|>>|[<>]&|<>|>\||[<>])[ \t]*")
_PARAMETER = re.compile(r"\$(\w+|[@*#?$!-])")
_DOLLAR_QUOTED = re.compile(r"\$'(\\.|[^'\\])*'", re.DOTALL)


class Place(enum.Enum):
    BARE = "outside quotes"
    WORD = "as a word of its own"
    SINGLE = "in single quotes"
    #: Also a here-document, where expansions work alike.
    DOUBLE = "in double quotes"
    ARITHMETIC = "in arithmetic"
    #: Shells differ on how quotes work in these.
    UNCLEAR = "in ${...} or $'...'"


@dataclass
class Slot:
    """One placeholder."""

    name: str
    place: Place


@dataclass
class Word:
    #: Without its quotes.
    text: str = ""
    #: Those that stand in it, at any depth.
    slots: list[Slot] = field(default_factory=list)
    #: Whether it holds a shell variable, or another command's output.
    expands: bool = False


class Script:
    """`pieces`, with the slots filled in, do what the text says. `commands` are their words."""

    def __init__(self, text: str, placeholders: dict[int, tuple[int, str | None]]) -> None:
        """`placeholders` gives by its start each one's end and name; no name for `{{name}}`."""
        self._text, self._placeholders, self._at = text, placeholders, 0
        self._documents: list[tuple[str, bool, bool]] = []
        self.pieces: list[str | Slot] = []
        self.commands: list[list[Word]] = []
        #: The files that it redirects to.
        self.written: list[str] = []
        #: The placeholders between backquotes, and those in arithmetic, at any depth.
        self.backquoted: list[Slot] = []
        self.computed: list[Slot] = []
        self.computes_with_variables = False
        self._commands("")

    def _ahead(self, *texts: str) -> bool:
        return self._text.startswith(texts, self._at)

    def _copy(self, count: int = 1) -> str:
        self.pieces.append(piece := self._text[self._at : self._at + count])
        self._at += len(piece)
        return piece

    def _until(self, closer: str) -> bool:
        """Whether more comes before `closer`, which is copied once it is reached."""
        if self._at == len(self._text):
            if closer:
                raise InputError(f"the command lacks a closing {closer}")
            return False
        return not (closer and self._ahead(closer) and self._copy(len(closer)))

    def _slots_from(self, piece: int) -> list[Slot]:
        return [one for one in self.pieces[piece:] if isinstance(one, Slot)]

    def _commands(self, closer: str) -> None:
        words: list[Word] = []
        self.commands.append(words)
        cases = 0
        # Inside `case`, a bracket ends a pattern.
        while self._until("" if cases and closer == ")" else closer):
            if self._ahead(" ", "\t"):
                self._copy()
            elif self._ahead("\\\n"):
                self._copy(2)
            elif self._ahead("#"):
                self._copy(len(self._rest_of_line()))
            elif redirection := _REDIRECTION.match(self._text, self._at):
                self._copy(len(redirection[0]))
                self._redirect(redirection[1], closer)
            elif self._ahead("(("):
                self._arithmetic(2)
            elif self._ahead(*_WORD_ENDS):
                mark = self._copy()
                if mark == "(":
                    self._commands(")")
                while mark == "\n" and self._documents:
                    self._document(*self._documents.pop(0))
                self.commands.append(words := [])
            else:
                word = self._word(closer)
                if words or word.text not in _KEYWORDS:
                    cases += 0 if words else (word.text == "case") - (word.text == "esac")
                    words.append(word)

    def _rest_of_line(self) -> str:
        return self._text[self._at :].partition("\n")[0]

    def _word(self, closer: str) -> Word:
        word, first = Word(), len(self.pieces)
        while self._at < len(self._text) and not self._ahead(*_WORD_ENDS, *closer):
            if self._ahead("'", '"'):
                quote = self._copy()
                while self._until(quote):
                    self._step(word, Place.SINGLE if quote == "'" else Place.DOUBLE)
            else:
                self._step(word, Place.BARE)
        word.slots = self._slots_from(first)
        if word.slots and len(self.pieces) == first + 1:
            word.slots[0].place = Place.WORD
        return word

    def _placeholder(self, word: Word, place: Place) -> bool:
        if self._at not in self._placeholders:
            return False
        start, (self._at, name) = self._at, self._placeholders[self._at]
        self.pieces.append(
            self._text[start + 1 : self._at - 1] if name is None else Slot(name, place)
        )
        word.text += UNKNOWN
        return True

    def _step(self, word: Word, place: Place) -> None:
        """Take one character, or all of the placeholder or the expansion that it begins."""
        if self._placeholder(word, place):
            return
        if place is Place.SINGLE:
            word.text += self._copy()
        elif self._ahead("\\"):
            if place is Place.DOUBLE and self._at + 1 in self._placeholders:
                # It escapes no brace here, but would escape the dollar that takes its place.
                self.pieces.append(self._copy())
            else:
                word.text += self._copy(2)[1:].strip("\n")
        elif self._expansion(place):
            word.text, word.expands = word.text + UNKNOWN, True
        else:
            word.text += self._copy()

    def _expansion(self, place: Place) -> bool:
        first = len(self.pieces)
        if self._ahead("$(("):
            self._arithmetic(3)
        elif self._ahead("$("):
            self._copy(2)
            self._commands(")")
        elif self._ahead("`"):
            self._commands(self._copy())
            self.backquoted += self._slots_from(first)
        elif self._ahead("${", "$["):
            closer = "}" if self._copy(2) == "${" else "]"
            while self._until(closer):
                self._step(Word(), Place.UNCLEAR)
        elif place is Place.BARE and (quoted := _DOLLAR_QUOTED.match(self._text, self._at)):
            while self._at < quoted.end():
                if not self._placeholder(Word(), Place.UNCLEAR):
                    self._copy()
        elif parameter := _PARAMETER.match(self._text, self._at):
            self._copy(len(parameter[0]))
        else:
            return False
        return True

    def _arithmetic(self, opener: int) -> None:
        self._copy(opener)
        word, first = Word(), len(self.pieces)
        while self._until("" if word.text.count("(") > word.text.count(")") else "))"):
            self._step(word, Place.ARITHMETIC)
        self.computed += self._slots_from(first)
        self.computes_with_variables |= word.expands or any(map(str.isalpha, word.text))

    def _redirect(self, operator: str, closer: str) -> None:
        start, first = self._at, len(self.pieces)
        word = self._word(closer)
        if operator in ("<<", "<<-"):
            if word.slots or word.expands:
                raise InputError("the word that ends a here-document must be plain text")
            quoted = self._text[start : self._at] != word.text
            self._documents.append((word.text, quoted, operator == "<<-"))
            self.pieces[first:] = [_DOCUMENT_END]
        elif ">" in operator:
            self.written.append(word.text)
        for slot in word.slots:
            slot.place = Place.BARE if self.pieces[first] is slot else slot.place

    def _document(self, end: str, quoted: bool, indented: bool) -> None:
        """A quoted one expands nothing, so it becomes one that does, with its own text escaped."""
        while self._at < len(self._text):
            line = self._rest_of_line()
            if (line.lstrip("\t") if indented else line) == end:
                self._at += len(line)
                self.pieces.append(_DOCUMENT_END)
                self._copy()
                return
            while self._until("\n" if "\n" in self._text[self._at :] else ""):
                if not quoted:
                    self._step(Word(), Place.DOUBLE)
                elif not self._placeholder(Word(), Place.DOUBLE):
                    self.pieces.append("\\" if self._ahead(*"\\$`") else "")
                    self._copy()
