"""The parameters that the built-in problems share."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

import numpy as np
from pydantic import Field

from edatui.core.arrays import Ints
from edatui.core.component import FileProblem, Problem
from edatui.core.errors import InputError

T = TypeVar("T")


class BuiltIn(Problem):
    partial: bool = Field(
        True, description="Evaluate only what changed, where that is quicker; same values"
    )


class Format(BuiltIn, FileProblem):
    #: A pattern that the start of a file matches in this format and in no other.
    signature: ClassVar[str] = ""


class Collection(Format):
    """A format whose files may hold several instances."""

    instance: int = Field(1, ge=1, description="Which of the file's instances, from 1")

    def chosen(self, instances: Sequence[T]) -> T:
        if self.instance > len(instances):
            fault = f"there is no instance {self.instance}; the file has {len(instances)}"
            raise InputError(f"{self.file}: {fault}")
        return instances[self.instance - 1]


class Generated(BuiltIn):
    shuffle: bool = Field(False, description="Permute the positions")
    instance: int = Field(1, ge=0, description="The generator's seed")

    def generator(self) -> np.random.Generator:
        return np.random.default_rng([self.instance, 0])

    def order(self, n: int) -> Ints:
        """Where each variable lies in the string. Shuffling changes nothing else of an instance."""
        if self.shuffle:
            return np.random.default_rng([self.instance, 1]).permutation(n)
        return np.arange(n)
