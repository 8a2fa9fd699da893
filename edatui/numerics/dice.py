"""Random numbers inside kernels: xoshiro256++ (Blackman and Vigna, 2021)."""

import numpy as np

from edatui.core.arrays import Array, Record
from edatui.jit.kernel import inline_kernel

DICE = np.dtype([(word, np.uint64) for word in "abcd"])


def new_dice(rng: np.random.Generator) -> Record:
    """A generator for kernels, seeded from `rng`."""
    return (rng.bit_generator.random_raw(4) | np.uint64(1)).view(DICE)[0]


@inline_kernel
def random_word(dice: Record) -> np.uint64:
    """64 random bits."""
    a, b, c, d = dice.a, dice.b, dice.c, dice.d
    total = a + d
    word: np.uint64 = (total << np.uint64(23) | total >> np.uint64(41)) + a
    c, d = c ^ a, d ^ b
    dice.a, dice.b, dice.c = a ^ d, b ^ c, c ^ (b << np.uint64(17))
    dice.d = d << np.uint64(45) | d >> np.uint64(19)
    return word


@inline_kernel
def scramble(word: np.uint64) -> np.uint64:
    """A hash of 64 bits, one to one, that leaves 0 as it is: SplitMix64's last step."""
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return word ^ word >> np.uint64(31)


@inline_kernel
def uniform(dice: Record) -> float:
    """A number in [0, 1)."""
    return float(np.int64(random_word(dice) >> np.uint64(11)) * 2.0**-53)


@inline_kernel
def below(dice: Record, limit: int) -> int:
    """A whole number in [0, limit)."""
    return int(uniform(dice) * limit)


@inline_kernel
def shuffle(dice: Record, items: Array) -> None:
    """Put a 1-D array in random order."""
    for last in range(items.size - 1, 0, -1):
        other = below(dice, last + 1)
        items[last], items[other] = items[other], items[last]
