"""Asking the run that writes a session to pause or stop."""

import os

import pytest

import edatui
from edatui.session import requests
from edatui.session.author import writing_here
from edatui.session.store import Store
from edatui.session.writer import Writer
from tests.ui.scenery import frame, header, write


@pytest.fixture
def live(tmp_path):
    writer = Writer.create(header(), tmp_path / "run.eda")
    write(writer, [frame(1)], "running")
    with edatui.load(writer.store.path) as session:
        yield writer, session
    writing_here.discard(writer.store.path.stat().st_ino)


def test_requests_arrive_once_and_in_order(live):
    writer, session = live
    for request in ("pause", "stop", "go on", "pause"):
        requests.send(session.store, request)
    assert requests.take(writer.store) == ["stop", "go on", "pause"]
    assert requests.take(writer.store) == []


@pytest.mark.parametrize("ending", ["finished", "killed"])
def test_a_request_that_was_not_heard_never_reaches_a_later_run(live, ending):
    writer, session = live
    requests.send(session.store, "stop")
    if ending == "finished":
        write(writer, [frame(2)])
    else:
        writing_here.discard(session.path.stat().st_ino)
    # The attached terminal has not yet seen the end.
    with pytest.raises(edatui.InputError, match="the run has ended"):
        requests.send(session.store, "pause")
    assert requests.take(Writer.take_over(Store.open(session.path), header()).store) == []


def test_only_who_may_write_the_file_can_ask(live, monkeypatch):
    writer, session = live
    session.store.rows("PRAGMA query_only = 1")
    with pytest.raises(edatui.InputError, match=r"cannot write to .* to pause or stop"):
        requests.send(session.store, "stop")
    # Tests may run as root, whom no permission stops.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    with pytest.raises(edatui.InputError, match="only someone who may write"):
        requests.send(session.store, "stop")
    assert requests.take(writer.store) == []


def test_another_host_cannot_ask(live, monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "elsewhere")
    with pytest.raises(edatui.InputError, match="only from"):
        requests.send(live[1].store, "stop")


def test_a_file_that_was_opened_as_unchanging_is_known_to_have_changed(tmp_path, monkeypatch):
    path = tmp_path / "run.eda"
    write(Writer.create(header(), path), [frame(1)])
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: False)
        session = edatui.load(path)
    assert not session.replaced
    os.utime(path, (0, 0))
    assert session.replaced
