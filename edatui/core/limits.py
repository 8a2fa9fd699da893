"""The largest inputs that edatui accepts, and how much memory a search may plan to use."""

import contextlib
import functools
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from edatui.core.errors import InputError

MAX_POSITIONS = 2_000_000
#: For a model that looks at every pair of positions; one fit takes minutes at this size.
MAX_PAIRWISE_POSITIONS = 100_000
MAX_SYMBOLS = 127
#: Positions times the largest alphabet: the size of a table of marginals.
MAX_CELLS = 16_000_000
MAX_POPULATION = 100_000_000
#: A problem file, after unpacking.
MAX_FILE_BYTES = 256 * 2**20
#: One frame of a session, after unpacking.
MAX_FRAME_BYTES = 256 * 2**20

# Any machine that runs numba has this much, so small searches need not ask the system.
_ALWAYS_FITS = 64 * 2**20
#: By the kind of mount. Above `memory.high` a process is not killed, but nearly stands still.
_LIMIT_FILES = {"cgroup": ("memory.limit_in_bytes",), "cgroup2": ("memory.max", "memory.high")}
_PROCESS = Path("/proc/self")


def _memory_cgroups() -> Iterator[tuple[str, Path]]:
    """The kind and folder of this process's memory cgroup, and of each visible one above it."""
    try:
        groups, mounts = (os.fsdecode((_PROCESS / f).read_bytes()) for f in ("cgroup", "mountinfo"))
    except OSError:
        return
    own = {
        "cgroup" if controllers else "cgroup2": PurePosixPath(path)
        for controllers, path in re.findall(r"(?m)^\d+:([^:\n]*):(.*)", groups)
        if not controllers or "memory" in controllers.split(",")
    }
    for root, place, kind in re.findall(r"(?m)^(?:\S+ ){3}(\S+) (\S+) .* - (cgroup2?) ", mounts):
        # A container's mount shows only its own branch of the tree. Blanks are written as \040.
        root, place = (re.sub(r"\\(\d{3})", lambda m: chr(int(m[1], 8)), p) for p in (root, place))
        if kind in own:
            inner = own[kind].relative_to(root) if own[kind].is_relative_to(root) else Path()
            yield from ((kind, Path(place, level)) for level in (inner, *inner.parents))


def _cgroup_limits() -> Iterator[int]:
    """The limits set by a container, by Slurm or by systemd."""
    for kind, folder in _memory_cgroups():
        for name in _LIMIT_FILES[kind]:
            with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
                yield int((folder / name).read_text())


@functools.cache
def memory_allowance() -> int:
    """Half of the memory that this process may use, in bytes."""
    import psutil

    ceilings = [psutil.virtual_memory().total, *_cgroup_limits()]
    if sys.platform != "win32":
        import resource

        address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
        if address_space != resource.RLIM_INFINITY:
            ceilings.append(address_space - psutil.Process().memory_info().vms)
    return max(min(ceilings) // 2, _ALWAYS_FITS)


def fits_in_memory(size: float) -> bool:
    return size <= _ALWAYS_FITS or size <= memory_allowance()


def require_memory(size: float, what: str, advice: str) -> None:
    """Refuse `what` before it allocates `size` bytes that are not there."""
    if not fits_in_memory(size):
        raise InputError(
            f"{what} needs {size / 2**30:,.1f} GB of memory, and "
            f"{memory_allowance() / 2**30:,.1f} GB can be used; {advice}"
        )
