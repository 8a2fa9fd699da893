"""A run whose first trials all fail is most likely set up wrongly, and should not go on."""

import numpy as np

from edatui.core.trial_table import KNOWN, TrialTable

FIRST_TRIALS = 10


class FailedStart:
    """Goes by ids, since a worker's failure often arrives before an earlier trial's value."""

    def __init__(self, table: TrialTable) -> None:
        chunk = table.chunk()
        failed = np.isin(chunk.rows["id"], list(chunk.errors))
        no_value = chunk.made_by(KNOWN) & ~np.isfinite(chunk.rows["value"])
        # A run that was stopped for this, and is resumed, gets as many tries again.
        count = FIRST_TRIALS - int(failed.sum()) % FIRST_TRIALS
        first = table.last_id + 1
        self._left = set(range(first, first + count)) if (failed | no_value).all() else set()

    def is_completed_by(self, failed_id: int) -> bool:
        """Note that a trial failed by an error. True if all the first trials now have."""
        if failed_id not in self._left:
            return False
        self._left.remove(failed_id)
        return not self._left
