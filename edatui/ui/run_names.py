"""Names for compared runs, which say how the runs differ."""

import re
from collections.abc import Sequence

from edatui.ui.track import Track

#: Finds each parameter of a spec, whose value may be a list or a quoted text with commas.
_PARAMETER = re.compile(r"""(?:\[[^\]]*\]|"[^"]*"|[^,])+""")


def letter(index: int) -> str:
    return chr(ord("A") + index % 26)


def short_problem(problem: str) -> str:
    """A file problem's spec without the folders of its file."""
    name, marker, rest = problem.partition(":file=")
    return f"{name}:{rest.replace(chr(92), '/').rpartition('/')[2]}" if marker else problem


def run_names(tracks: Sequence[Track], whole: bool = False) -> list[str]:
    """Each one's letter and algorithm, and the settings that it does not share with the others.

    If `whole`, the algorithm and a selection that differs keep all their parameters.
    """
    headers = [track.header for track in tracks]
    algorithms = [header.algorithm for header in headers]
    selections = _unless_alike([header.selection or "" for header in headers])
    problems = _unless_alike([short_problem(header.problem) for header in headers])
    columns = [specs if whole else _differences(specs) for specs in (algorithms, selections)]
    columns.append(_differences(problems))
    names = [" ".join(filter(None, words)) for words in zip(*columns, strict=True)]
    return [
        f"{letter(index)} {name}" + f" seed {header.seed}" * (names.count(name) > 1)
        for index, (name, header) in enumerate(zip(names, headers, strict=True))
    ]


def _unless_alike(specs: list[str]) -> list[str]:
    return specs if len(set(specs) - {""}) > 1 else [""] * len(specs)


def _differences(specs: list[str]) -> list[str]:
    """Each spec, less the parameters that all of its kind have."""
    kinds = [spec.partition(":")[0] for spec in specs]
    settings = [_PARAMETER.findall(spec.partition(":")[2]) for spec in specs]
    names = []
    for kind, own in zip(kinds, settings, strict=True):
        alike = [each for other, each in zip(kinds, settings, strict=True) if other == kind]
        rest = [setting for setting in own if not all(setting in each for each in alike)]
        names.append(f"{kind}:{','.join(rest)}" if rest else kind)
    return names
