"""The command's first code. It imports next to nothing, so that Ctrl-C works at once."""

import os
import signal
from collections.abc import Sequence
from types import FrameType

from edatui.cli import INTERRUPTED


def main(arguments: Sequence[str] | None = None) -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)

    from edatui.cli.app import run_command
    from edatui.engine.signals import UNCLAIMED

    UNCLAIMED.append(_interrupt)
    run_command(arguments)


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Libraries turn an interrupt in their import into other errors, and nothing is open then."""
    while frame:
        if frame.f_code.co_name == "_find_and_load":
            os._exit(INTERRUPTED)
        frame = frame.f_back
    raise KeyboardInterrupt
