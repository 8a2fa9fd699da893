"""The size of program.c when gcc compiles it with the flags of a configuration.

edatui run build.py:size --space gcc.toml --minimize --budget 200 --keep-going
"""

import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).with_name("program.c")


def flag(name: str, value: bool | int | str) -> str:
    if name == "level":
        return f"-{value}"
    if isinstance(value, bool):
        return f"-f{name}" if value else f"-fno-{name}"
    if isinstance(value, int):
        return f"--param={name}={value}"
    return f"-f{name}={value}"


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stderr.strip()}")
    return done.stdout


def size(config: dict[str, bool | int | str]) -> int:
    """The bytes of code and data in the object file."""
    flags = [flag(name, value) for name, value in config.items()]
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "program.o")
        run("gcc", *flags, "-c", SOURCE, "-o", built)
        text, data, *_ = run("size", built).splitlines()[1].split()
    return int(text) + int(data)
