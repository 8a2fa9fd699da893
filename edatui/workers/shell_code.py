"""Which words of a shell command are read once more, as code."""

import re
from collections.abc import Iterator
from itertools import pairwise

from edatui.workers.shell_syntax import UNKNOWN, Script, Slot, Word

#: These run another command, whose name may be any of their arguments.
_WRAPPERS = re.compile(
    r"builtin|chrt|command|conda|docker|doas|env|exec|find|flock|ionice|mpi(run|exec)|nice|nohup"
    r"|numactl|perf|podman|setsid|srun|stdbuf|sudo|taskset|time|timeout|uv|xargs"
)
#: These read all their arguments as code, or hand them to a shell.
_EVALUATORS = re.compile(r"alias|eval|hyperfine|let|parallel|runuser|script|ssh|su|trap|watch")
#: These read code from an option, or else from a file, or else from their standard input.
_INTERPRETERS = re.compile(
    r"(a|ba|c|da|fi|k|mk|pw|tc|z)?sh|source|\.|bc|dc|gnuplot|julia|lua|node|octave|perl|php|pypy"
    r"|python|R|Rscript|ruby|tclsh"
)
_CODE_OPTION = re.compile(r"-[a-zA-Z]*[ceEr][a-z]?|--(command|eval|expression|wrap)")
#: The next word belongs to one of these, and is not the interpreter's file.
_OPTION_WITH_VALUE = re.compile(r"[-+][a-z]*[oOIWX]")
#: The first operand of these is code, unless an option names a file of it.
_FILTERS = re.compile(r"[gmn]?awk|jq|sed")
_FILTER_VALUES = {"-v": 1, "-F": 1, "--arg": 2, "--argjson": 2}
_ASSIGNMENT = re.compile(r"\w+=")
_STANDARD_INPUT = ("-", "-s", "/dev/stdin")


def slots_in_code(script: Script) -> Iterator[tuple[Slot, str]]:
    """The placeholders whose values may be read as code, each with how it would happen."""
    for slot in script.backquoted:
        yield slot, "stands between backquotes, where shells differ on quoting"
    for slot in script.computed:
        yield slot, "may reach the shell's arithmetic"
    every = [piece for piece in script.pieces if isinstance(piece, Slot)]
    for words in script.commands:
        for word in words:
            if script.computes_with_variables and _ASSIGNMENT.match(word.text):
                yield from ((slot, "may reach the shell's arithmetic") for slot in word.slots)
        for program, code in _code_of(words, script.written):
            # Code that is put together as the command runs may hold any value.
            is_computed = code is None or code.expands or re.search(r"\beval\b", code.text)
            slots = every if code is None or is_computed else code.slots
            yield from ((slot, f"may be read as code by {program}") for slot in slots)


def _code_of(words: list[Word], written: list[str]) -> Iterator[tuple[str, Word | None]]:
    """Each word that is code, and its reader. None is code from a pipe or a file just written."""
    named = [word for word in words if not _ASSIGNMENT.match(word.text)]
    names = [re.sub(r".*/|(?<=[a-z])[\d.]+$", "", word.text) for word in words]
    wrapped = False
    for index, (word, name) in enumerate(zip(words, names, strict=True)):
        rest = words[index + 1 :]
        is_first = any(word is first for first in named[:1])
        runs = wrapped or is_first
        wrapped = wrapped or (runs and bool(_WRAPPERS.fullmatch(name)))
        if runs and name == "xargs":
            yield name, None
        elif runs and _EVALUATORS.fullmatch(name):
            yield from ((name, argument) for argument in rest)
        elif runs and _FILTERS.fullmatch(name):
            yield from ((name, code) for code in _filter_code(rest))
        elif _INTERPRETERS.fullmatch(name) and (name != "." or is_first):
            found = _interpreter_code(rest, written)
            yield from ((name, code) for code in found if code or runs)
        elif runs and (UNKNOWN in name or name == "flock"):
            # Such as $SHELL -c.
            found = (code for flag, code in pairwise(rest) if re.fullmatch("-[a-z]?c", flag.text))
            yield from ((name.replace(UNKNOWN, "a program"), code) for code in found)
        elif (runs and name == "-S") or name.startswith("--wrap"):
            yield from ((word.text.partition("=")[0], code) for code in [word, *rest[:1]])


def _interpreter_code(arguments: list[Word], written: list[str]) -> Iterator[Word | None]:
    expected = given = skip = False
    for word in arguments:
        if skip:
            skip = False
        elif word.text in _STANDARD_INPUT and not (expected or given):
            break
        elif word.text.startswith(("-", "+")) and not (word.slots or word.expands):
            expected = expected or bool(_CODE_OPTION.fullmatch(word.text))
            skip = bool(_OPTION_WITH_VALUE.fullmatch(word.text))
        elif expected or (word.text.startswith("-") and not given):
            yield word
            expected, given = False, expected
        else:
            if not given and word.text.removeprefix("./") in (
                w.removeprefix("./") for w in written
            ):
                yield None
            return
    if not given:
        yield None


def _filter_code(arguments: list[Word]) -> Iterator[Word]:
    skip, given, before = 0, False, ""
    for word in arguments:
        if skip:
            skip -= 1
        elif before == "-e" or word.text.startswith("--expression="):
            given = True
            yield word
        elif word.text.startswith("-"):
            skip, given = _FILTER_VALUES.get(word.text, 0), given or word.text == "-f"
        elif not given:
            given = True
            yield word
        before = word.text
