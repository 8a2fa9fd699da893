import contextlib
import shutil
import sqlite3
import threading
import time
import zlib
from pathlib import Path

import numpy as np
import platformdirs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import edatui
from edatui.session import codec, store
from tests.support import Logged, comparable, rugged


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    path, f = tmp_path_factory.mktemp("recorded") / "a.eda", Logged(rugged(20))
    return path, f, edatui.minimize(f, 20, algorithm="p3", seed=1, budget=500, session=path)


@pytest.fixture
def copy(recorded, tmp_path):
    return Path(shutil.copy(recorded[0], tmp_path))


def alter(path, *statements, unseal=True):
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        if unseal:
            connection.execute("DELETE FROM run WHERE name = 'seal'")
        for statement, *parameters in statements:
            connection.execute(statement, parameters)


def read_whole(path):
    with edatui.load(path) as session:
        frames = [(frame.groups, frame.picture.phase) for frame in session.frames]
        return (
            session.result.to_json(),
            frames,
            list(session.evaluations),
            session.header.parts,
            list(session.trials),
        )


def test_a_session_holds_the_whole_run_in_one_file(recorded):
    path, f, result = recorded
    session = edatui.load(path)
    assert comparable(session.result) == comparable(result)
    assert [(tuple(x), value) for x, value in session.evaluations] == list(
        zip(f.strings, f.values, strict=True)
    )
    records = [(i + 1, v) for i, v in enumerate(f.values) if v < min(f.values[:i], default=np.inf)]
    assert session.improvements == records
    assert [frame.best for frame in session.frames] == [
        min(f.values[: frame.evaluations]) for frame in session.frames
    ]
    assert session.frames[-1].evaluations == 500
    assert list(path.parent.iterdir()) == [path]


def test_frames_thin_out_and_the_best_s_is_kept(tmp_path):
    class Counter(edatui.Algorithm):
        def steps(self, search):
            for step in range(1, 10**9):
                search.evaluate(np.full(search.n, step == 5001))
                yield edatui.View(np.full((search.n, 2), 0.5), groups=[[step % search.n]])

    edatui.run("onemax:n=30", algorithm=Counter(), budget=20_000, target=31, session=tmp_path / "a")
    session = edatui.load(tmp_path / "a")
    counts = session.timeline["evaluations"].tolist()
    assert counts[:5] == [1, 2, 3, 4, 5] and 5001 in counts and len(counts) < 700
    assert session.result.groups == [[5001 % 30]]


def test_a_session_is_never_overwritten(copy):
    before = copy.read_bytes()
    with pytest.raises(edatui.InputError, match="never overwritten"):
        edatui.run("onemax", session=copy)
    assert copy.read_bytes() == before


def test_a_folder_that_cannot_be_written_costs_no_session(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_data_dir", lambda name: tmp_path / "data")
    (tmp_path / "file").touch()
    with pytest.warns(edatui.EdatuiWarning, match="It is kept as"):
        result = edatui.run("onemax", session=tmp_path / "file" / "a.eda")
    assert edatui.load(tmp_path / "data" / "a.eda").result.value == result.value == 100


def test_a_deleted_session_s_log_does_not_reach_a_new_one(tmp_path):
    path, logs = tmp_path / "a.eda", []

    def keep_log(x):
        time.sleep(0.05)
        logs.append(Path(f"{path}-wal").read_bytes())
        return x.sum()

    edatui.maximize(keep_log, 20, budget=8, session=path)
    path.unlink()
    Path(f"{path}-wal").write_bytes(max(logs, key=len))
    result = edatui.run("onemax:n=30", session=path)
    assert comparable(edatui.load(path).result) == comparable(result)


@pytest.mark.parametrize("room_returns", [False, True])
def test_a_disk_that_fills_costs_no_result(tmp_path, monkeypatch, room_returns):
    connect, full = store._connect, [True]

    def small_disk(target):
        connection = connect(target)
        if target != ":memory:" and full[0]:
            connection.execute("PRAGMA max_page_count = 10")
            full[0] = not room_returns
        return connection

    monkeypatch.setattr(store, "_connect", small_disk)
    monkeypatch.setattr(platformdirs, "user_data_dir", lambda name: tmp_path / "data")
    settings = {"algorithm": "p3", "seed": 1, "budget": 5000}
    with pytest.warns(edatui.EdatuiWarning, match="disk is full"):
        result = edatui.maximize(rugged(40), 40, session=tmp_path / "a", **settings)
    assert comparable(result) == comparable(edatui.maximize(rugged(40), 40, **settings))
    monkeypatch.undo()
    assert (Path(result.session) == tmp_path / "a") == room_returns
    assert len(edatui.load(result.session).evaluations) == 5000
    assert comparable(edatui.maximize(rugged(40), 40, resume=tmp_path / "a")) == comparable(result)


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("PRAGMA user_version = 3", "newer edatui"),
        ("PRAGMA application_id = 7", "not an edatui session"),
        ("CREATE VIEW extra AS SELECT 1", "tables were altered"),
        ("UPDATE improvements SET value = 99", "content was altered"),
        ("DELETE FROM trials", "content was altered"),
    ],
)
def test_a_foreign_or_altered_file_is_refused(copy, statement, complaint):
    alter(copy, [statement], unseal=False)
    with pytest.raises(edatui.InputError, match=complaint):
        edatui.load(copy)


@pytest.mark.parametrize("keep", [0, 10, 100, 4096, 20_000, -4096, -1])
def test_a_truncated_file_is_refused(copy, keep):
    copy.write_bytes(copy.read_bytes()[:keep])
    with pytest.raises(edatui.InputError, match=r"damaged|not an edatui session"):
        edatui.load(copy)


def test_a_frame_that_unpacks_without_end_is_refused(copy, monkeypatch):
    monkeypatch.setattr(codec, "MAX_FRAME_BYTES", 2**20)
    alter(copy, ["UPDATE frames SET data = ?", zlib.compress(bytes(2**22))])
    with pytest.raises(edatui.InputError, match="larger than"):
        read_whole(copy)


def test_stored_text_cannot_reach_the_terminal(copy):
    header = edatui.load(copy).header.model_copy(update={"problem": "\x1b]0;title\x07\x9b2J"})
    alter(copy, ["UPDATE run SET data = ? WHERE name = 'header'", header.pack()])
    assert edatui.load(copy).result.problem == "�]0;title��2J"


@settings(max_examples=60)
@given(st.data())
def test_damaged_bytes_are_refused_or_harmless(recorded, copy, data):
    content = bytearray(recorded[0].read_bytes())
    for _ in range(3):
        content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    copy.write_bytes(content)
    with contextlib.suppress(edatui.InputError):
        assert comparable(edatui.load(copy).result) == comparable(recorded[2])


JUNK = st.sampled_from([None, -1, 2**70, 1e308, "x", [], [[1]], {"a": 1}, True]) | st.builds(
    np.full,
    st.lists(st.integers(0, 21), min_size=1, max_size=3),
    st.sampled_from([-1, 0, 99, np.nan]),
)


@settings(max_examples=300)
@given(st.data())
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_forged_record_is_read_or_refused(recorded, copy, data):
    shutil.copy(recorded[0], copy)
    table = data.draw(st.sampled_from(["run", "frames", "trials"]))
    with contextlib.closing(sqlite3.connect(copy)) as connection:
        rows = connection.execute(
            f"SELECT rowid, data FROM {table} WHERE length(data) > 4"
        ).fetchall()
    row, blob = rows[-1 - data.draw(st.integers(0, 2)) % len(rows)]
    fields = codec.unpack(blob)
    fields[sorted(fields)[data.draw(st.integers(0, 30)) % len(fields)]] = data.draw(JUNK)
    alter(copy, [f"UPDATE {table} SET data = ? WHERE rowid = ?", codec.pack(fields), row])
    with contextlib.suppress(edatui.InputError):
        assert read_whole(copy)[0].startswith("{")


def test_a_session_deleted_during_its_run_is_written_again(tmp_path):
    def tidy(x):
        if len(f.strings) == 20:
            shutil.rmtree(tmp_path / "sessions")
        return x.sum()

    f = Logged(tidy)
    result = edatui.maximize(f, 30, budget=50, session=tmp_path / "sessions" / "a.eda")
    assert len(edatui.load(result.session).evaluations) == 50


def test_a_run_that_never_began_leaves_its_name_free(tmp_path):
    lock = threading.Lock()
    with pytest.raises(edatui.InputError, match="cannot be sent"):
        edatui.maximize(lambda x: lock.locked(), 9, workers=2, session=tmp_path / "a.eda")
    assert not list(tmp_path.iterdir())
