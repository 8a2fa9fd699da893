"""What is predicted: the task, its score, and the target as a model takes it."""

import difflib
import re
from typing import Any

import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import get_scorer_names

from edatui import InputError
from edatui.core.text import folded, shortened
from edatui_sklearn.kinds import Column
from edatui_sklearn.problem import Features

#: A target of whole numbers holds classes if it has no more values than this.
_MOST_CLASSES = 10
_DEFAULT_SCORING = {"classification": "accuracy", "regression": "r2"}
_SCORES_NUMBERS = "^r2$|error|variance|deviance"
#: These scores change when the two classes swap places.
_SCORES_ONE_CLASS = "^(f1|precision|recall|jaccard|average_precision)$|likelihood_ratio"
#: Labels that leave no doubt: the negative one, then the positive one.
_PLAIN_PAIRS = [
    ("0", "1"),
    ("-1", "1"),
    ("no", "yes"),
    ("n", "y"),
    ("false", "true"),
    ("negative", "positive"),
    ("neg", "pos"),
]


def label_text(label: object) -> str:
    return f"{label:.15g}" if isinstance(label, float) else str(label)


def task_and_scoring(target: Column, problem: Features) -> tuple[str, str]:
    if target.nunique() < 2:
        raise InputError(f"{problem.file}: the target {target.name!r} has only one value")
    scoring, is_number = problem.scoring, target.dtype == float
    asked = {f"task={problem.task}": problem.task} if problem.task else {}
    if scoring:
        if scoring not in get_scorer_names():
            nearest = difflib.get_close_matches(scoring, get_scorer_names(), n=1, cutoff=0)
            raise InputError(f"unknown scoring {scoring!r}; did you mean {nearest[0]!r}?")
        scores_numbers = re.search(_SCORES_NUMBERS, scoring)
        asked[f"scoring={scoring}"] = "regression" if scores_numbers else "classification"
    if problem.positive is not None:
        asked[f"positive={problem.positive}"] = "classification"
    if len(set(asked.values())) > 1:
        raise InputError(", but ".join(f"{key} means {task}" for key, task in asked.items()))
    classes = not is_number or (target.nunique() <= _MOST_CLASSES and (target % 1 == 0).all())
    task = next(iter(asked.values()), "classification" if classes else "regression")
    if task == "regression" and not is_number:
        raise InputError(f"{problem.file}: regression needs numbers in {target.name!r}")
    return task, scoring or _DEFAULT_SCORING[task]


def encoded(target: Column, task: str, scoring: str, problem: Features) -> NDArray[Any]:
    """Numbers as they are, and classes as codes. A positive class is 1, and all others are 0."""
    if task == "regression":
        return target.to_numpy()
    codes, classes = pd.factorize(target, sort=True)
    averages = scoring == "average_precision" and len(classes) > 2
    if problem.positive is None and (averages or not re.search(_SCORES_ONE_CLASS, scoring)):
        return codes
    return (codes == _positive_class(list(classes), target.name, problem)).astype(int)


def _positive_class(classes: list[Any], name: object, problem: Features) -> int:
    texts = list(map(label_text, classes))
    spelt, listed = list(map(folded, texts)), shortened(", ".join(map(repr, texts)))
    if problem.positive is None:
        for pair in _PLAIN_PAIRS:
            if sorted(pair) == sorted(spelt):
                return spelt.index(pair[1])
        raise InputError(
            f"{problem.file}: {problem.scoring} scores one class of {name!r}; "
            f"name it with positive=, from {listed}"
        )
    number = pd.to_numeric(problem.positive, errors="coerce")
    for wanted, among in (
        (problem.positive, texts),
        (folded(problem.positive), spelt),
        (number, classes),
    ):
        if wanted in among:
            return among.index(wanted)
    raise InputError(f"{problem.file}: {name!r} has no class {problem.positive!r}, only {listed}")
