"""The checks that a run continues the one that a session holds, as far as they need no call."""

import os

import numpy as np

from edatui.core.errors import InputError
from edatui.engine.custom import CONSTRAINED, Custom
from edatui.engine.plan import Plan
from edatui.session.reader import Session

IF_MENDED = "If it was mended, resume with --changed (changed=True) to keep what was paid for"


def check_same_run(plan: Plan, session: Session) -> None:
    header, path = session.header, session.path
    if session.live:
        raise InputError(f"{path} is still being written by another run; replay follows it")
    if path and not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only; resume a copy")
    problem, algorithm, selection = plan.identities()
    _check_same_problem(plan, session, problem)
    # What the user left out comes from the session, though its defaults may have changed since.
    differences = {
        f"the algorithm {header.algorithm}": plan.options.algorithm is not None
        and algorithm != header.identities[1],
        f"the selection {header.selection}": plan.options.selection is not None
        and selection != header.identities[2],
        f"the seed {header.seed}": plan.seed != header.seed,
        "other initial strings": not np.array_equal(plan.initial, header.initial),
    }
    for what, differs in differences.items():
        if differs:
            raise InputError(f"{path} was run with {what}; leave that option out to resume it")


def _check_same_problem(plan: Plan, session: Session, identity: str) -> None:
    header, path, objective = session.header, session.path, plan.objective
    if header.space and objective.space and header.space_record != objective.space.to_record():
        what = objective.space.difference_from(header.space) or "is coded in another way"
        raise InputError(
            f"{path} is a session of another problem: its space {what}. To start from its trials, "
            "export them and give them as known"
        )
    is_own = isinstance(plan.problem, Custom)
    fits = np.array_equal(header.alphabet, objective.sizes) and header.sense == objective.sense
    fits = fits and not (is_own and (header.space is None) != (objective.space is None))
    if fits and plan.options.changed and (identity == header.identities[0] or is_own):
        return
    if identity != header.identities[0] or not fits:
        raise InputError(
            f"{path} is a session of another problem: {header.problem}"
            f"{', with a constraint' if CONSTRAINED in header.identities[0] else ''}, "
            f"{header.n} positions of up to {header.alphabet.max()} symbols, {header.sense}imised"
            + (f". {IF_MENDED}" if fits and is_own else "")
        )
    if header.code_digest not in (None, plan.code_digest):
        raise InputError(f"{refusal(path)} its code or its constraint's was edited. {IF_MENDED}")


def refusal(path: object) -> str:
    return f"the objective has changed since {path} was written:"
