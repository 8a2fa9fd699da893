"""NUMBA_BOUNDSCHECK=1, under which CI runs the tests."""

import subprocess
import sys

from tests.support import ENVIRONMENT

# The index is past the view's end but inside its array, so an unchecked read is harmless.
PROGRAM = """
import numpy as np
from edatui.numerics.mixing import differs

string = np.zeros(8, np.int8)[:3]
print(differs(string, string, np.array([5])))
"""


def test_it_checks_a_kernel_that_is_cached_without_checks(tmp_path):
    def run(checked):
        settings = {"NUMBA_BOUNDSCHECK": checked, "EDATUI_CACHE_DIR": str(tmp_path)}
        words = [sys.executable, "-c", PROGRAM]
        return subprocess.run(words, env=ENVIRONMENT | settings, capture_output=True, text=True)

    assert run("0").stdout == "False\n"
    assert "IndexError" in run("1").stderr
