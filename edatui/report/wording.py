"""The findings in words and tables."""

import math
from collections.abc import Iterator

import numpy as np

from edatui.core.text import format_value, shortened
from edatui.report.analysis import Effect, FactorShare
from edatui.report.causes import Cause
from edatui.report.changes import Point
from edatui.report.findings import Findings
from edatui.report.history import History
from edatui.report.sections import Section, Table

#: How many variables, plotted effects, interactions, changes and values of one variable are shown.
_MOST_FACTORS, _MOST_EFFECTS, _MOST_INTERACTIONS, _MOST_CHANGES, _MOST_VALUES = 15, 9, 10, 40, 6
#: A variable with a smaller share has no effects worth showing.
_LEAST_SHARE = 0.005
#: The characters of one fact, and of one name or value.
_FACT, _NAME = 2000, 60
_FIT_WORDS = ((0.9995, "exact"), (0.8, "good"), (0.5, "fair"), (-math.inf, "weak"))

Parts = Iterator[str | Table]


def sections_of(found: Findings, history: History) -> list[Section]:
    sections = {
        "run": ("", _run(found, history)),
        "changes": ("Fewest changes", _changes(found, history)),
        "importance": ("Which variables matter", _importance(found, history)),
        "effects": ("Effect of each value", _effects(found, history)),
        "interactions": ("Interactions", _interactions(found)),
        "failures": ("Failures", _failures(found)),
        "time": ("Where the time went", _time(found, history)),
        "outlook": ("Would more evaluations pay?", _outlook(found)),
    }
    every = (Section(key, title, list(parts)) for key, (title, parts) in sections.items())
    return [section for section in every if section.parts]


def listed_factors(found: Findings) -> list[FactorShare]:
    """Those that matter; and a few more, to show that they do not."""
    count = sum(factor.share >= _LEAST_SHARE for factor in found.factors)
    return found.factors[: min(count + 3, _MOST_FACTORS)]


def shown_effects(found: Findings) -> list[FactorShare]:
    return [factor for factor in found.factors if factor.alone >= _LEAST_SHARE][:_MOST_EFFECTS]


def fit_word(fit: float) -> str:
    return next(word for least, word in _FIT_WORDS if fit >= least)


def percent(share: float) -> str:
    return f"{share:.1%}"


def rounded(number: float, digits: int = 3, sign: str = "") -> str:
    """To so many significant digits, but with all that stand before the point."""
    whole = 10 ** (digits - 1) <= abs(number) < 1e9
    return f"{number:{sign},.0f}" if whole else f"{number:{sign}.{digits}g}"


def with_error(value: float | None, error: float | None) -> str:
    """To the error's second digit."""
    if value is None or not error or not math.isfinite(value) or error < 1e-6 * abs(value):
        return format_value(value, 6)
    digits = max(math.floor(math.log10(abs(value) or error)) - math.floor(math.log10(error)), 0) + 2
    return f"{rounded(value, digits)} ± {rounded(error, 2)}"


def duration(seconds: float) -> str:
    units = (("days", 172_800, 86_400), ("h", 7200, 3600), ("min", 120, 60), ("s", 0.1, 1))
    name, size = next(((n, s) for n, least, s in units if seconds >= least), ("ms", 1e-3))
    return f"{rounded(seconds / size)} {name}"


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _run(found: Findings, history: History) -> Parts:
    facts = history.result.facts()
    if history.running:
        facts["stop"] = "still running"
    rows = [[key, shortened(text, _FACT)] for key, text in facts.items()]
    if base := found.baseline:
        text = "it has no value" if base.value is None else with_error(base.value, base.value_error)
        if found.gain is not None and base.value is not None:
            text += f"; the best gains {with_error(found.gain, found.gain_error)}"
            text += f" ({percent(found.gain / abs(base.value))})" if base.value else ""
        rows.insert(list(facts).index("value") + 1, ["baseline", text])
    yield Table(rows)


def _changes(found: Findings, history: History) -> Parts:
    if found.changes is None or not (found.changed and found.baseline and found.best):
        return
    if not found.changes:
        yield "The baseline is as good as the best, as far as the trials show: change nothing."
        return
    old, new, best = (_texts(p, history) for p in (found.baseline, found.changed, found.best))
    every = _count(sum(old.get(name) != text for name, text in best.items()), "change")
    value = with_error(found.changed.value, found.changed.value_error)
    if new == best:
        yield f"The trials show no way to keep the gain with less than the best's {every}."
    else:
        lead = f"{len(found.changes)} of the best's {every} from the baseline"
        lead = lead if len(found.changes) < len(best) or best.keys() - found.changes else "These"
        how = "measured" if found.changed.measured else "predicted, not measured"
        yield f"{lead}: the value is then {value} ({how})."
    if found.gain_error and found.gain is not None and found.gain < 2 * found.gain_error:
        yield "The gain is within two standard errors of 0, so it may be luck."
    if history.constrained and not found.changed.measured:
        yield "This configuration has not been checked against the constraint."
    names = sorted(found.changes, key=lambda name: -found.importance[name])
    rows = [[name, old.get(name, "(inactive)"), new[name]] for name in names[:_MOST_CHANGES]]
    yield Table(
        [[shortened(cell, _FACT) for cell in row] for row in rows], ["Variable", "From", "To"]
    )
    if len(names) > _MOST_CHANGES:
        yield f"The JSON has the other {len(names) - _MOST_CHANGES:,}."


def _texts(point: Point, history: History) -> dict[str, str]:
    if space := history.result.space:
        return space.texts(space.encode(point.config))
    return {name: str(value) for name, value in point.config.items()}


def _importance(found: Findings, history: History) -> Parts:
    if found.doubt or found.fit is None:
        yield f"Nothing can be said of variables or interactions, because {found.doubt}."
        return
    word = fit_word(found.fit)
    yield (
        f"The model's fit is {word}: its cross-validated R² is {found.fit:.2f}, on "
        f"{found.configurations:,} different configurations."
        + (" Take what follows as a hint." if word == "weak" else "")
    )
    yield found.region
    listed = listed_factors(found)
    yield Table(
        [
            [shortened(f.name, _NAME), percent(f.share), f"{f.low * 100:.1f} to {f.high * 100:.1f}"]
            for f in listed
        ],
        ["Variable", "Share", "90% interval"],
        numeric=(1, 2),
        bars=[factor.share / listed[0].share for factor in listed],
    )
    if others := found.factors[len(listed) :]:
        yield f"The other {len(others):,} have {percent(sum(f.share for f in others))} together."
    varied = {factor.variable for factor in found.factors}
    if fixed := [name for name in found.importance if name not in varied]:
        yield f"The trials never varied {shortened(', '.join(fixed))}, and say nothing of that."


def _effects(found: Findings, history: History) -> Parts:
    if not (factors := shown_effects(found)):
        return
    better = "Higher" if history.sign > 0 else "Lower"
    yield (
        "How far each value moves the result from the average, with its standard error. "
        f"{better} is better."
    )
    rows = []
    for factor in factors:
        for place, effect in enumerate(_telling(factor)):
            name = "" if place else shortened(factor.name, _NAME)
            size = max(abs(other.change) for other in factor.effects)
            change, error = (_to_scale_of(size, number) for number in (effect.change, effect.error))
            cells = [rounded(change, sign="+"), f"± {rounded(error, 2)}", f"{effect.trials:,}"]
            rows.append([name, shortened(effect.label, _NAME), *cells])
    yield Table(rows, ["Variable", "Value", "Effect", "Error", "Trials"], numeric=(2, 3, 4))


def _to_scale_of(size: float, number: float) -> float:
    return round(number, 2 - math.floor(math.log10(size))) + 0.0


def _telling(factor: FactorShare) -> list[Effect]:
    """Of many values: the highest and lowest, and along a scale also an even spread."""
    effects = factor.effects
    order = np.argsort([effect.change for effect in effects], kind="stable").tolist()
    if len(effects) <= _MOST_VALUES:
        return effects
    if factor.ordered:
        spread = np.linspace(0, len(effects) - 1, _MOST_VALUES - 1).round().astype(int).tolist()
        return [effects[at] for at in sorted({order[0], order[-1], *spread})]
    return [effects[at] for at in order[: _MOST_VALUES // 2] + order[-_MOST_VALUES // 2 :]]


def _interactions(found: Findings) -> Parts:
    if found.doubt:
        return
    if not (shown := found.interactions[:_MOST_INTERACTIONS]):
        yield "The trials support no interaction. Weak ones may have gone unseen."
        return
    yield "The effect of one of these depends on the others. This much is due to that alone:"
    yield Table(
        [[" × ".join(shortened(n, _NAME) for n in i.variables), percent(i.share)] for i in shown],
        ["Variables", "Share"],
        numeric=(1,),
        bars=[one.share / (shown[0].share or 1) for one in shown],
    )
    if others := len(found.interactions) - len(shown):
        yield f"The JSON has {others:,} more."


def _failures(found: Findings) -> Parts:
    failures = found.failures
    if not failures.count:
        return
    share = percent(failures.count / found.trials)
    said = "They go with these values:" if failures.causes else "No value stands out among them."
    yield f"{failures.count:,} of {_count(found.trials, 'trial')} failed ({share}). {said}"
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
    each = f"{duration(time.median)} in the median, and {duration(time.longest)} at most"
    if history.result.stop == "open":
        yield f"From being asked to being told, a trial took {each}."
    else:
        yield (
            f"The run took {duration(time.run)}, and its trials {duration(time.trials)} in all. "
            f"One took {each}."
        )
    if len(time.spent_on) > 1:
        shares = [seconds / time.trials for seconds in time.spent_on.values()]
        rows = [[name, duration(s), percent(s / time.trials)] for name, s in time.spent_on.items()]
        yield Table(rows, ["Trials of", "Time", "Share"], numeric=(1, 2), bars=shares)
    yield from _causes(time.causes, f"Over {duration(time.slow)}")


def _outlook(found: Findings) -> Parts:
    verdict = {True: "It seems so", False: "It seems not", None: "That cannot be told yet"}
    yield f"{verdict[found.outlook.pays]}: {found.outlook.reason}."
