"""The findings in words and tables."""

from edatui.core.text import counted, shortened
from edatui.report.causes import Cause
from edatui.report.changes import TOLERANCE, Point
from edatui.report.findings import Findings
from edatui.report.forms import model_wording
from edatui.report.forms.numbers import duration, percent, with_error
from edatui.report.forms.sections import Bar, Parts, Section, Table
from edatui.report.forms.summary import summary
from edatui.report.history import History

_MOST_CHANGES = 40
#: The characters of one fact.
_FACT = 2000


def sections_of(found: Findings, history: History) -> list[Section]:
    """In the order of a terminal, where the last lines are those in view."""
    noun = model_wording.noun_of(history)
    sections = {
        "run": ("The run", _run(history)),
        "changes": ("The fewest changes that keep the gain", _changes(found, history)),
        "importance": (f"Which {noun}s matter", model_wording.importance(found, history)),
        "effects": ("What each setting does", model_wording.effects(found, history)),
        "interactions": ("Interactions", model_wording.interactions(found, history)),
        "fit": ("How far to trust this", model_wording.trust(found)),
        "failures": ("Failures", _failures(found)),
        "time": ("Where the time went", _time(found, history)),
        "outlook": ("Would more evaluations pay?", _outlook(found)),
        "summary": ("In short", summary(found, history)),
    }
    every = (Section(key, title, list(parts)) for key, (title, parts) in sections.items())
    return [section for section in every if section.parts]


def _run(history: History) -> Parts:
    facts = history.result.facts()
    if history.running:
        facts["stop"] = "still running"
    yield Table([[key, shortened(text, _FACT)] for key, text in facts.items()])


def _changes(found: Findings, history: History) -> Parts:
    if not found.baseline:
        if found.best and history.result.space and history.result.stop != "open":
            yield (
                "This run has no baseline. Give a run the configuration that you use today, with "
                "--initial or initial=, and this says what to change in it."
            )
        return
    if found.changes is None or not (found.changed and found.best):
        yield "There is nothing to compare, since the baseline or the best has no value."
        return
    if not found.changes:
        yield "The baseline is as good as the best, as far as the trials show: change nothing."
        return
    old, new, best = (_texts(p, history) for p in (found.baseline, found.changed, found.best))
    every = counted(sum(old.get(name) != text for name, text in best.items()), "change")
    if new == best:
        yield f"The best makes {every} to the baseline. No fewer were found to keep its gain."
    else:
        value = with_error(found.changed.value, found.changed.value_error)
        how = "measured" if found.changed.measured else "predicted, not measured"
        yield (
            f"The best makes {every} to the baseline. These alone keep {1 - TOLERANCE:.0%} of "
            f"its gain or more{', but for noise' * history.result.noisy}, with a value of {value} "
            f"({how})."
        )
    if history.constrained and not found.changed.measured:
        yield "This configuration has not been checked against the constraint."
    names = sorted(found.changes, key=lambda name: -found.importance[name])
    rows = [[name, old.get(name, "(inactive)"), new[name]] for name in names[:_MOST_CHANGES]]
    header = [model_wording.noun_of(history).capitalize(), "From", "To"]
    yield Table([[shortened(cell, _FACT) for cell in row] for row in rows], header)
    if len(names) > _MOST_CHANGES:
        yield f"The JSON has the other {len(names) - _MOST_CHANGES:,}."


def _texts(point: Point, history: History) -> dict[str, str]:
    if space := history.result.space:
        return space.texts(space.encode(point.config))
    return {name: str(value) for name, value in point.config.items()}


def _failures(found: Findings) -> Parts:
    failures = found.failures
    if not failures.count:
        return
    share = percent(failures.count / found.trials)
    said = (
        "They go with these settings:" if failures.causes else "No setting stands out among them."
    )
    yield f"{failures.count:,} of {counted(found.trials, 'trial')} failed ({share}). {said}"
    yield from _causes(failures.causes, "Failed")
    rows = [[shortened(" ".join(text.split())), f"{n:,}"] for text, n in failures.errors.items()]
    yield Table(rows, ["Commonest reasons", "Trials"], numeric=(1,))


def _causes(causes: list[Cause], title: str) -> Parts:
    rows = [
        [
            ("else " if place else "") + " and ".join(map(shortened, cause.where)),
            f"{cause.events:,} of {cause.trials:,}",
        ]
        for place, cause in enumerate(causes)
    ]
    if rows:
        yield Table(rows, ["Configurations where", title], numeric=(1,))


def _time(found: Findings, history: History) -> Parts:
    if not (time := found.time) or not time.trials:
        return
    each = f"{duration(time.median)}, and the longest {duration(time.longest)}"
    if history.result.stop == "open":
        yield f"From being asked to being told, a typical trial took {each}."
    else:
        yield (
            f"The run took {duration(time.run)}, and its trials {duration(time.trials)} in all. "
            f"A typical one took {each}."
        )
    if len(time.spent_on) > 1:
        bars = [Bar(seconds / time.trials) for seconds in time.spent_on.values()]
        rows = [[name, duration(s), percent(s / time.trials)] for name, s in time.spent_on.items()]
        yield Table(rows, ["Method or kind", "Time", "Share"], numeric=(1, 2), bars=bars)
    yield from _causes(time.causes, f"Took over {duration(time.slow)}")


def _outlook(found: Findings) -> Parts:
    verdict = {True: "It seems so", False: "It seems not", None: "The trials cannot tell"}
    yield f"{verdict[found.outlook.pays]}: {found.outlook.reason}."
