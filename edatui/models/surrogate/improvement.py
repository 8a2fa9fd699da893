"""Expected improvement (Jones, Schonlau and Welch 1998)."""

import math

from edatui.core.arrays import Floats
from edatui.jit.kernel import fast_kernel

#: Below this many standard deviations the formula cancels out, and its asymptote is used.
_FAR_BELOW = -6.0


@fast_kernel
def fill_log_improvements(means: Floats, variances: Floats, best: float, out: Floats) -> None:
    """The log of the expected excess over `best` of each normal variable."""
    for i in range(len(means)):
        deviation = math.sqrt(variances[i])
        z = (means[i] - best) / deviation
        log_density = -z * z / 2 - math.log(2 * math.pi) / 2
        if z > _FAR_BELOW:
            excess = z * math.erfc(-z / math.sqrt(2)) / 2 + math.exp(log_density)
            out[i] = math.log(deviation * excess)
        else:
            out[i] = math.log(deviation / (z * z + 3)) + log_density
