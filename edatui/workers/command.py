"""An outside program as the objective."""

import os
import subprocess
import tempfile
from typing import IO, Any

from edatui.core.arrays import Ints
from edatui.core.errors import ObjectiveError
from edatui.core.text import format_string, shortened
from edatui.workers.process_tree import kill_tree

_TAIL_BYTES = 2**16


class Command:
    """Runs a shell command with the string on its standard input; its last line is the value."""

    def __init__(self, text: str, symbols: int) -> None:
        self.text, self.symbols = text, symbols
        self._running: set[int] = set()

    def __reduce__(self) -> Any:
        return Command, (self.text, self.symbols)

    def __call__(self, string: Ints) -> float:
        # Files, not pipes: they neither fill up nor wait for a child that the program left behind.
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile() as errors,
        ):
            given.write(f"{format_string(string, self.symbols)}\n".encode())
            given.seek(0)
            status = self._run(given, output, errors)
            if status:
                complaint = _last_line(errors) or _last_line(output)
                raise ObjectiveError(f"it exited with status {status}: {complaint}".rstrip(": "))
            line = _last_line(output)
        try:
            return float(line)
        except ValueError:
            raise ObjectiveError(f"its last line of output is not a number: {line!r}") from None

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
    return shortened(lines[-1].strip(), 400) if lines else ""
