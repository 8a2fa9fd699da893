"""What an algorithm shows of itself after a step."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from edatui.core.arrays import Array, Ints
from edatui.core.explanation import Explanation
from edatui.core.objective import Groups

#: A source whose probabilities the engine replaces, as only it sees every string that was tried.
BEST_STRING = "best string"


@dataclass(slots=True, eq=False)
class View:
    """A model as its algorithm holds it. Give only the fields that it really has."""

    #: One row for each position, with each symbol's probability.
    probabilities: Array
    _: KW_ONLY
    #: Where the probabilities come from: "model", "population", or a few other words.
    source: str = "model"
    #: Linkage groups, as lists of positions. If left out, they are read from `tree`.
    groups: Groups | None = None
    #: Rows of two positions: parent and child, if `directed`.
    edges: Array | None = None
    directed: bool = False
    #: A linkage tree, a merge to a row: left, right, distance. Positions are nodes 0 to n - 1,
    #: and row r makes node n + r, as in scipy's `linkage`.
    tree: Array | None = None
    #: An n x n matrix, 0 for independence; or a function from some positions to their matrix.
    dependency: Array | Callable[[Ints], Array] | None = None
    #: False while an algorithm that learns linkage has not looked for any yet.
    linkage_sought: bool = True
    #: Strings, one to a row, and the weight that selection gave each.
    population: Array | None = None
    selected: Array | None = None
    #: A few words on what the search is doing, or which of its populations this is.
    phase: str = ""
    restarts: int = 0
    #: Gives the numbers for the Model panel. It is called only for a frame that will keep them.
    explain: Callable[[], Explanation] | None = None
    #: Anything else, as JSON values and as numeric arrays; panels find them by name.
    facts: Mapping[str, Any] | None = None
    arrays: Mapping[str, Array] | None = None
