"""One worker process, as its parent sees it: started, given jobs, timed, and killed."""

import contextlib
import math
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from edatui.core.errors import EdatuiError, InputError
from edatui.workers import messages
from edatui.workers.jobs import ATTEMPTS, ChunkReport, JobFailure, Outcome
from edatui.workers.process_tree import kill_tree

# A plain interpreter, unlike multiprocessing's, does not run the user's script again, and may both
# be the child of a pool's process and have a pool of its own.
_PROGRAM = "import sys; sys.path[:] = sys.argv[3:]; import edatui.workers.worker as w; w.main()"
#: `poll` overflows on waits of some weeks.
_LONGEST_WAIT_SECONDS = 3600.0


class WorkerProcess:
    """One thread uses it; any other may `cancel` it."""

    def __init__(self, payload: bytes, timeout: float | None) -> None:
        self._payload, self._timeout = payload, timeout or math.inf
        self._folder = Path.cwd()
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._connection: Any = None
        self._cancelled = False

    def start(self) -> None:
        """Have a process that holds the task, starting one if the last has ended."""
        if self._process and self._process.poll() is None:
            return
        for _ in range(ATTEMPTS):
            self.stop()
            self._spawn()
            with contextlib.suppress(EOFError, OSError):
                self._connection.send(self._timeout < math.inf)
                self._connection.send_bytes(self._payload)
                self._receive()
                return
        self.stop()
        raise InputError(f"a worker died while loading the objective, on each of {ATTEMPTS} tries")

    def _spawn(self) -> None:
        with self._lock:
            if self._cancelled:
                raise EdatuiError("the workers have been closed")
            self._connection, theirs = multiprocessing.Pipe()
            flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
            arguments = map(str, (theirs.fileno(), os.getpid(), *sys.path))
            with theirs:
                self._process = subprocess.Popen(
                    [sys.executable, *flags, "-c", _PROGRAM, *arguments],
                    stdin=subprocess.DEVNULL,
                    cwd=self._folder,
                    **_detached_with(theirs.fileno()),
                )

    def run(self, arguments: list[bytes], seconds: float) -> Iterator[ChunkReport]:
        """Run the first job, and those after it that can start within `seconds`."""
        started = time.monotonic()
        outcomes: list[Outcome] = []
        limit, last_start = len(arguments), started + seconds
        # The job's clock: when it runs out, or what it has left while it is paused.
        deadline, left = started + self._timeout, self._timeout
        try:
            self._connection.send((arguments, last_start))
            while len(outcomes) < len(arguments):
                now = time.monotonic()
                holds_more = limit > len(outcomes) + 1
                due = min(deadline, last_start if holds_more else now + _LONGEST_WAIT_SECONDS)
                if self._connection.poll(max(due - now, 0)):
                    kind, content = self._receive()
                    now = time.monotonic()
                    if kind == messages.GAVE_BACK:
                        break
                    if kind == messages.OUTCOME:
                        outcomes.append(content)
                        deadline = now + self._timeout
                        yield ChunkReport(outcomes, limit, now - started)
                    elif kind == messages.PAUSE:
                        deadline, left = math.inf, deadline - now
                    else:
                        deadline = now + left
                elif now >= deadline:
                    self.stop()
                    outcomes.append(JobFailure.TIMED_OUT)
                    break
                elif holds_more and now > last_start:
                    # The worker reads the same clock after sending each outcome. It has sent none
                    # that is unread, so it can have started one more job at most.
                    limit = len(outcomes) + 1
                    yield ChunkReport(outcomes, limit, now - started)
        except (EOFError, OSError):
            self.stop()
            if not self._cancelled:
                outcomes.append(JobFailure.DIED)
        yield ChunkReport(outcomes, len(outcomes), time.monotonic() - started)

    def _receive(self) -> tuple[bytes, bytes]:
        message: bytes = self._connection.recv_bytes()
        if message[:1] == messages.ERROR:
            self.stop()
            raise pickle.loads(message[1:])
        return message[:1], message[1:]

    def stop(self) -> None:
        """End the process, with all that it started. `start` makes another."""
        with self._lock:
            process, self._process = self._process, None
            if process and process.returncode is None:
                kill_tree(process.pid)
        if process:
            process.wait()
            self._connection.close()

    def cancel(self) -> None:
        """Kill the process for good, so that a `start` or a `run` that is under way ends."""
        with self._lock:
            self._cancelled = True
            if self._process and self._process.returncode is None:
                kill_tree(self._process.pid)


def _detached_with(handle: int) -> dict[str, Any]:
    """Popen's options for a process that inherits `handle`, and leaves Ctrl-C to its parent."""
    if sys.platform == "win32":
        os.set_handle_inheritable(handle, True)
        return {
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]}),
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP,
        }
    return {"pass_fds": [handle], "start_new_session": True}
