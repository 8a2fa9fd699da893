"""The examples folder, on the real tools."""

import runpy
import shutil
import subprocess

import pytest

import edatui
from tests.support import ROOT

pytest.importorskip("termios")

from benchmarks.terminal import opened


def has_gcc():
    """On macOS, `gcc` is clang."""
    if not (shutil.which("gcc") and shutil.which("size")):
        return False
    return b"Free Software" in subprocess.run(["gcc", "--version"], capture_output=True).stdout


@pytest.mark.skipif(not has_gcc(), reason="it needs gcc and binutils")
def test_gcc_flags_are_tuned_on_a_terminal_and_replayed(tmp_path):
    shutil.copytree(ROOT / "examples" / "gcc", tmp_path, dirs_exist_ok=True)
    words = "run build.py:size --space gcc.toml --minimize --budget 12 --keep-going --seed 1"
    for arguments in (f"{words} --session gcc.eda", "replay gcc.eda"):
        with opened(tmp_path, *arguments.split()) as terminal:
            terminal.wait_for("omit-frame-pointer=")
            if b"budget spent" not in terminal.painted:
                terminal.wait_for("budget spent")
            terminal.wait_for("", "q")
            assert terminal.status() == 0
    with edatui.load(tmp_path / "gcc.eda") as session:
        result = session.result
        assert len(session.header.space.names) == 49
        assert [trial["state"] for trial in session.trials] == ["done"] * len(session.trials)
    assert result.evaluations == 12
    assert runpy.run_path(str(tmp_path / "build.py"))["size"](result.config) == result.value
