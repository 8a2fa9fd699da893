"""The main findings, in a sentence each."""

from edatui.core.text import shortened
from edatui.report.findings import Findings
from edatui.report.forms.model_wording import NAME, is_rough, mattering, noun_of
from edatui.report.forms.numbers import counted, percent, with_error
from edatui.report.forms.sections import Parts
from edatui.report.history import History

#: So many changes, variables or interactions are named.
_NAMED = 3


def summary(found: Findings, history: History) -> Parts:
    yield _best(found, history)
    if found.changes and found.changed:
        how = "as measured" if found.changed.measured else "by a prediction: measure it to be sure"
        count = len(found.changes)
        yield f"That gain takes {counted(count, 'change')} to the baseline, {how}."
    yield from _model(found, history)
    if failed := found.failures.count:
        causes = found.failures.causes
        where = (
            f", above all where {' and '.join(map(shortened, causes[0].where))}" if causes else ""
        )
        yield f"{counted(failed, 'trial')} failed{where}."
    if found.outlook.pays is not None:
        yield f"More evaluations {'seem' if found.outlook.pays else 'do not seem'} likely to pay."


def _best(found: Findings, history: History) -> str:
    trials = counted(found.trials, "trial")
    if not found.best:
        return f"In {trials}, no {'feasible ' * history.constrained}configuration got a value."
    text = f"The best value in {trials} is {with_error(found.best.value, found.best.value_error)}"
    if not found.baseline or found.baseline.value is None or found.gain is None:
        return f"{text}."
    if found.gain <= 0:
        return f"{text}, which is no better than the baseline."
    base = found.baseline
    gain = with_error(found.gain, found.gain_error)
    gain += f" ({percent(found.gain / abs(base.value))})" if base.value else ""
    text += (
        f", which is {gain} better than the baseline's {with_error(base.value, base.value_error)}."
    )
    is_slight = found.gain_error and found.gain < 2 * found.gain_error
    return f"{text} So small a gain may be luck." if is_slight else text


def _model(found: Findings, history: History) -> Parts:
    noun = noun_of(history)
    if found.doubt:
        yield f"The trials cannot tell which {noun}s matter."
        return
    prefix = "" if history.result.space else "position "
    if factors := mattering(found)[:_NAMED]:
        named = [f"{prefix}{shortened(f.name, NAME)} ({percent(f.share)})" for f in factors]
        lead = "As a hint only, the" if is_rough(found) else "The"
        shares = "shares" if len(named) > 1 else "share"
        yield f"{lead} largest {shares} of the variation: {', '.join(named)}."
        if found.crowded:
            yield "Most trials are much alike, so those shares are surest near the best."
    if found.interactions:
        names = " × ".join(shortened(name, NAME) for name in found.interactions[0].variables)
        if (count := len(found.interactions)) > 1:
            yield f"There are {count:,} interactions. The strongest is {names}."
        else:
            yield f"There is one interaction: {names}."
