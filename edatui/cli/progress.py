"""A headless run's progress, on standard error."""

import sys
import time
from contextlib import AbstractContextManager

from edatui.cli.output import say
from edatui.core.repeating import repeating
from edatui.engine.run import Run
from edatui.ui.progress.bar import progress_bar
from edatui.ui.progress.reading import COMPILING, reading
from edatui.ui.progress.terminal import is_terminal

#: A run shorter than this shows nothing.
_QUIET_SECONDS = 0.7
#: Without a terminal there is a line now and then, at intervals that double between these.
_FIRST_LOG_SECONDS, _LONGEST_LOG_SECONDS = 5.0, 600.0


def showing_progress(job: Run) -> AbstractContextManager[None]:
    if is_terminal(sys.stderr):
        return progress_bar(job, _QUIET_SECONDS)
    interval, told = _FIRST_LOG_SECONDS, False
    due = time.monotonic() + interval

    def log() -> None:
        nonlocal interval, told, due
        if (text := reading(job).text) == COMPILING:
            if not told:
                say(text)
            told = True
        elif time.monotonic() > due:
            say(text)
            interval = min(2 * interval, _LONGEST_LOG_SECONDS)
            due = time.monotonic() + interval

    return repeating(log, _QUIET_SECONDS, _QUIET_SECONDS)
