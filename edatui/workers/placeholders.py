"""`{name}` in a command.

No value is pasted into the command. Each goes into an environment variable, and its placeholder
becomes a reference to that, so the shell never parses it. Where something else would, as `eval`
does, a variable is refused unless all its values are plain.
"""

import difflib
import json
import os
import re
from collections.abc import Mapping
from typing import Any

from edatui.core.errors import InputError, unknown_name
from edatui.core.space.domains import Choices, Domain, Grid, Subsets, Texts
from edatui.core.space.space import Space
from edatui.core.space.values import brief
from edatui.workers.shell_code import slots_in_code
from edatui.workers.shell_syntax import Place, Script, Slot

#: Text that can neither end a quotation nor begin a command, in any language.
_PLAIN = re.compile(r"[\w.+,:=/@-]+")
_NAME = r"[^\W\d]\w*(?:[.-]\w+)*"
#: As in Python's {rate:.2f}, which would otherwise reach the program as it stands.
_FORMAT = r":[\d.,<>+]*[defgs]|![rs]"
#: In braces, each of these is a whole action of awk's.
_AWK = ("print", "printf", "next", "nextfile", "exit", "getline", "break", "continue", "return")
#: How alike other text in braces must be to a variable's name, to be taken for a slip.
_LIKENESS = 0.8
#: Linux takes at most 128 KiB in one argument or environment variable.
_MOST_BYTES = 120_000
_REFERENCES = {
    Place.WORD: '"${%s}"',
    Place.BARE: '"${%s}"',
    Place.SINGLE: "'\"${%s}\"'",
    Place.DOUBLE: "${%s}",
    Place.ARITHMETIC: "(${%s})",
}
_INSTEAD = "Pass it as an argument of its own, or read it from the JSON on standard input"

Found = dict[int, tuple[int, str | None]]
Pieces = list[str | Slot]


def parse_command(text: str, space: Space, posix: bool = os.name == "posix") -> Pieces:
    """Raises InputError for a misspelt placeholder, or one whose value might not stay text."""
    found = _placeholders(text, space.names)
    if not found:
        return [text]
    try:
        pieces, in_code = _for_posix(text, found) if posix else _for_cmd(text, found)
    except RecursionError:
        raise InputError("the command is nested too deeply") from None
    for slot in pieces:
        if isinstance(slot, Slot):
            _check(slot, space)
    for slot, how in in_code:
        odd = [text for text in _texts(space.domains[slot.name]) if not _PLAIN.fullmatch(text)]
        if odd:
            raise InputError(
                f"{{{slot.name}}} {how}, so {brief(odd[0])} would not stay text. {_INSTEAD}"
            )
    return pieces


def fill(
    pieces: Pieces, config: Mapping[str, Any], posix: bool = os.name == "posix"
) -> tuple[str, dict[str, str]]:
    """The command for one configuration, and the environment variables that it refers to."""
    variables: dict[str, str] = {}

    def reference(text: str, place: Place) -> str:
        variables[name := f"EDATUI_VALUE_{len(variables)}"] = text
        return _REFERENCES[place] % name if posix else text

    def filled(slot: Slot) -> str:
        words = _words(config.get(slot.name, ""))
        words = words if slot.place is Place.WORD else [" ".join(words)]
        return " ".join(reference(word, slot.place) for word in words)

    return "".join(p if isinstance(p, str) else filled(p) for p in pieces), variables


def _words(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item if isinstance(item, str) else json.dumps(item, default=str) for item in items]


def _placeholders(text: str, names: tuple[str, ...]) -> Found:
    odd = [re.escape(name) + "|" for name in names if not re.fullmatch(r"[\w .-]+", name)]
    inside = "".join(odd) + rf"[\w .-]+(?:{_FORMAT})?"
    found: Found = {}
    for match in re.finditer(rf"(?<!\$)(?:\{{\{{({inside})\}}\}}|\{{({inside})\}})", text):
        name = match[1] or match[2]
        if match[2] and name not in names and (bare := re.sub(_FORMAT, "", name)) in names:
            raise InputError(
                f"{{{name}}} in the command: a placeholder has no format; write {{{bare}}}"
            )
        if name not in names and not _is_slip(name, names):
            continue
        if match[2] and name not in names:
            raise InputError(
                f"{{{name}}} in the command: {unknown_name('variable', name, names)}. "
                f"For the text {{{name}}} itself, write {{{{{name}}}}}"
            )
        found[match.start()] = match.end(), match[2]
    return found


def _is_slip(text: str, names: tuple[str, ...]) -> bool:
    if re.fullmatch(_NAME, name := text.strip()):
        return name not in _AWK and (name == text or name in names)
    is_awk = name.partition(" ")[0] in _AWK or name.endswith("--")
    return not is_awk and bool(difflib.get_close_matches(name, names, 1, _LIKENESS))


def _for_posix(text: str, found: Found) -> tuple[Pieces, list[tuple[Slot, str]]]:
    script = Script(text, found)
    return script.pieces, list(slots_in_code(script))


def _for_cmd(text: str, found: Found) -> tuple[Pieces, list[tuple[Slot, str]]]:
    """Windows' shell parses a line after it has put in its variables, so all of it is code."""
    pieces: Pieces = []
    done = 0
    for start, (end, name) in found.items():
        pieces += [text[done:start], Slot(name, Place.BARE) if name else text[start + 1 : end - 1]]
        done = end
    in_code = [(piece, "is read by cmd.exe") for piece in pieces if isinstance(piece, Slot)]
    return [*pieces, text[done:]], in_code


def _values(domain: Domain) -> list[Any]:
    """Values that between them show all the text, and the longest, that a variable can give."""
    if isinstance(domain, Choices):
        return list(domain.choices.stored)
    if isinstance(domain, Subsets):
        return [domain.names.stored]
    if isinstance(domain, Texts):
        return [domain.letters.ljust(domain.block.factors, max(domain.letters))]
    assert isinstance(domain, Grid)
    return [domain.stored(0)]


def _texts(domain: Domain) -> list[str]:
    return [word for value in _values(domain) for word in _words(value)]


def _check(slot: Slot, space: Space) -> None:
    values = _values(space.domains[slot.name])
    texts = [" ".join(_words(value)) for value in values]
    always_whole = all(type(v) is int for v in values) and not space.is_conditional(slot.name)
    faults = {
        f"stands {slot.place.value}, where shells differ on quoting": slot.place is Place.UNCLEAR,
        "stands in arithmetic, and is not always a whole number": slot.place is Place.ARITHMETIC
        and not always_whole,
        "has a value with a null character": any("\0" in text for text in texts),
        "has a value too long for a command": any(
            len(text.encode(errors="replace")) > _MOST_BYTES for text in texts
        ),
    }
    for fault, holds in faults.items():
        if holds:
            raise InputError(f"{{{slot.name}}} {fault}. {_INSTEAD}")
