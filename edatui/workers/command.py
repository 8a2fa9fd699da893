"""An outside program as the objective."""

import contextlib
import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from typing import IO, Any

from edatui.core.arrays import Ints
from edatui.core.errors import ObjectiveError
from edatui.core.text import format_string, shortened
from edatui.workers.process_tree import kill_tree

_TAIL_BYTES = 2**16
#: The characters of a line that an error quotes.
_SHOWN = 400


class Command:
    """Runs a shell command on a string, or on a configuration as JSON.

    Its last line is the value, or a JSON object with that and other numbers.
    """

    def __init__(self, text: str, symbols: int) -> None:
        self.text, self.symbols = text, symbols
        self._running: set[int] = set()

    def __reduce__(self) -> Any:
        return Command, (self.text, self.symbols)

    def __call__(self, argument: Ints | Mapping[str, Any]) -> Any:
        if isinstance(argument, Mapping):
            text = json.dumps(argument, default=str)
        else:
            text = format_string(argument, self.symbols)
        # Files, not pipes: they neither fill up nor wait for a child that the program left behind.
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile() as errors,
        ):
            given.write(f"{text}\n".encode())
            given.seek(0)
            status = self._run(given, output, errors)
            if status:
                complaint = shortened(_last_line(errors) or _last_line(output), _SHOWN)
                raise ObjectiveError(f"it exited with status {status}: {complaint}".rstrip(": "))
            line = _last_line(output)
        # As an int first, so that one that a float would round is noticed.
        for read in (json.loads if line.startswith("{") else int, float):
            with contextlib.suppress(ValueError, RecursionError):
                return read(line)
        raise ObjectiveError(
            f"its last line of output is not a number or a JSON object: {shortened(line, _SHOWN)!r}"
        )

    def _run(self, given: IO[bytes], output: IO[bytes], errors: IO[bytes]) -> int:
        # In its own session, so that Ctrl-C reaches us and is not taken for the program's failure.
        with subprocess.Popen(
            self.text, shell=True, stdin=given, stdout=output, stderr=errors, start_new_session=True
        ) as process:
            self._running.add(process.pid)
            try:
                return process.wait()
            finally:
                self._running.discard(process.pid)
                if process.returncode is None:
                    kill_tree(process.pid)

    def cancel(self) -> None:
        """End the running program, from any thread."""
        for pid in list(self._running):
            kill_tree(pid)


def _last_line(stream: IO[bytes]) -> str:
    stream.seek(max(stream.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
    lines = stream.read().decode("utf-8-sig", "replace").strip().splitlines()
    return lines[-1].strip() if lines else ""
