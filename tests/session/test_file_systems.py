"""Sessions and studies on disks that are full, lack locks, or are locked."""

import errno
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import PureWindowsPath

import platformdirs
import pytest

import edatui
from edatui.session.file_systems import uri_of
from tests.support import ENVIRONMENT

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs ulimit or fcntl")
STUDY = {"problems": ["onemax:n=400"], "algorithms": ["random"], "seeds": 60, "budget": 20}


@pytest.fixture
def restrict(tmp_path, monkeypatch):
    """Apply a change to each database that is opened under a folder."""
    monkeypatch.setattr(platformdirs, "user_data_dir", lambda name: tmp_path / "data")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    connect = sqlite3.connect

    def under(folder, change):
        def changed(target, **options):
            connection = connect(target, **options)
            if folder.as_uri() in str(target):
                change(connection, str(target))
            return connection

        monkeypatch.setattr(sqlite3, "connect", changed)

    return under


def pages(count):
    return lambda connection, target: connection.execute(f"PRAGMA max_page_count = {count}")


@pytest.fixture
def lustre(tmp_path, restrict, monkeypatch):
    """A folder in which every lock fails."""

    def fail_to_lock(connection, target):
        if "immutable" not in target and "dotfile" not in target:
            error = sqlite3.OperationalError("disk I/O error")
            error.sqlite_errorcode = sqlite3.SQLITE_IOERR_RDLOCK
            raise error

    def lockf(file, how):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    (tmp_path / "lustre").mkdir()
    restrict(tmp_path / "lustre", fail_to_lock)
    monkeypatch.setattr("fcntl.lockf", lockf)
    return tmp_path / "lustre"


@posix_only
def test_a_run_with_no_room_anywhere_gives_its_result_and_exit_status_1(tmp_path):
    (tmp_path / "f.py").write_text("def f(x):\n    return float(x.sum())\n")
    run = "run f.py:f -n 100 --maximize -a random --budget 30000 --json --session a.eda"
    spare = dict.fromkeys(["HOME", "XDG_DATA_HOME", "TMPDIR"], str(tmp_path))
    done = subprocess.run(
        ["sh", "-c", f'ulimit -f 150; "$0" -m edatui {run}', sys.executable],
        cwd=tmp_path,
        env=ENVIRONMENT | spare,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, json.loads(done.stdout)["evaluations"]) == (1, 30000)
    assert re.search("error: cannot write the session .*, nor a copy elsewhere", done.stderr)


@posix_only
def test_without_locks_a_session_goes_to_the_data_folder_and_a_copy_opens(tmp_path, lustre):
    with pytest.warns(edatui.EdatuiWarning, match="has no locks. It is kept as"):
        result = edatui.run("onemax", session=lustre / "a.eda")
    assert not list(lustre.iterdir())
    (lustre / "b.eda").write_bytes((tmp_path / "data" / "a.eda").read_bytes())
    assert edatui.load(lustre / "b.eda").result.value == result.value == 100
    with pytest.raises(edatui.InputError, match="has no locks; resume a copy"):
        edatui.run("onemax", resume=lustre / "b.eda")


def test_a_locked_session_is_not_called_damaged(tmp_path, restrict):
    edatui.run("onemax", session=tmp_path / "a.eda")
    other = sqlite3.connect(tmp_path / "a.eda")
    other.execute("BEGIN EXCLUSIVE")
    restrict(tmp_path, lambda connection, _: connection.execute("PRAGMA busy_timeout = 0"))
    with pytest.raises(edatui.InputError, match="another program has locked it"):
        edatui.load(tmp_path / "a.eda")
    other.close()
    assert edatui.load(tmp_path / "a.eda").result.value == 100


@posix_only
def test_the_host_of_a_windows_share_is_part_of_the_path(tmp_path):
    # To POSIX, //tmp/x is /tmp/x, so SQLite opens the very URI that it gets on Windows.
    share = PureWindowsPath(f"/{tmp_path}/my run.eda")
    assert share.drive.startswith("\\\\")
    sqlite3.connect(uri_of(share), uri=True).close()
    assert (tmp_path / "my run.eda").exists()


@posix_only
def test_a_study_needs_no_locks(lustre):
    first = edatui.study(**STUDY, output=lustre)
    assert edatui.study(**STUDY, output=lustre).cells == first.cells


@pytest.mark.filterwarnings("ignore:.*goes on in memory")
def test_a_study_that_fills_its_disk_ends_and_is_saved_elsewhere(tmp_path, restrict):
    restrict(tmp_path / "full", pages(4))
    with pytest.warns(edatui.EdatuiWarning, match="The whole study is kept in"):
        result = edatui.study(**STUDY, output=tmp_path / "full")
    (folder,) = (tmp_path / "data").iterdir()
    assert result.output == str(folder)
    assert (folder / "runs.csv").read_text().count("\n") == 61
    assert edatui.study(**STUDY, output=folder).cells == result.cells

    restrict(tmp_path, pages(4))
    with pytest.raises(edatui.EdatuiError, match="of its runs are not saved") as caught:
        edatui.study(**STUDY, output=tmp_path / "other")
    assert (caught.value.exit_status, caught.value.result.complete) == (1, True)
