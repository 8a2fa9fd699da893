import csv
import io
import json
import math
from xml.etree import ElementTree

import pytest

import edatui
from edatui.cli.export import export
from tests.support import Logged, command
from tests.ui.scenery import recorded


@pytest.fixture
def session(tmp_path):
    view = {"phase": '=HYPERLINK("x")'}
    recorded(path=tmp_path / "a.eda", view=view, labels=[f"=x{i}" for i in range(12)]).close()
    return tmp_path / "a.eda"


def test_frames_as_csv_hold_no_formula(session, tmp_path):
    assert (
        command("export", session, "--to", "csv", "--output", "a.csv", cwd=tmp_path).returncode == 0
    )
    with (tmp_path / "a.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    assert [(int(r["evaluations"]), float(r["best"])) for r in rows[:2]] == [(100, 4), (200, 5)]
    assert float(rows[-1]["P(=x11=1)"]) == pytest.approx(0.1, abs=1e-3)
    assert rows[-1]["string"] == "111111111110"
    assert json.loads(rows[-1]["groups"])[0] == [0, 4, 8]
    cells = [*rows[0], *(cell for row in rows for cell in row.values())]
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_the_journal_is_every_call_and_json_is_strict(tmp_path, capsys):
    function = Logged(lambda x: [math.nan, -math.inf, -2.5, 1.0][2 * x[0] + x[1]])
    edatui.maximize(function, 12, algorithm="random", seed=1, budget=40, session=tmp_path / "a.eda")
    export(tmp_path / "a.eda", to="json")
    data = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert [tuple(call["string"]) for call in data["journal"]] == function.strings
    assert {call["value"] for call in data["journal"]} == {None, "-Infinity", -2.5, 1.0}
    assert data["improvements"][-1]["value"] == data["result"]["value"] == 1
    assert data["frames"][-1]["evaluations"] == 40
    export(tmp_path / "a.eda", to="csv", table="journal")
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert [tuple(map(int, row["string"])) for row in rows] == function.strings


SPACE = {
    "-O": ["-O2", "=1", None, max],
    "lto": [False, True],
    "passes": edatui.Int(-5, 500, when={"lto": True}),
    "parts": edatui.Subset(["a,b", "c", "é"], (0, 2)),
}


def build(config):
    if config["-O"] == "=1":
        raise OSError("=no, sir")
    return {"value": -len(config["parts"]) - 0.125, "kb": 3.5}


@pytest.mark.parametrize("space", [SPACE, 12])
def test_exported_trials_are_earlier_measurements(tmp_path, space):
    function = build if space is SPACE else lambda x: {"value": x.sum(), "kb": 3.5}
    options = {"algorithm": "random", "keep_going": True}
    first = edatui.maximize(
        function, space, seed=1, budget=30, session=tmp_path / "a.eda", **options
    )
    export(tmp_path / "a.eda", to="csv", table="trials", output=tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8") as stream:
        assert not any(cell.startswith(("=", "-O")) for row in csv.reader(stream) for cell in row)
    later = edatui.maximize(function, space, seed=2, budget=1, known=tmp_path / "a.csv", **options)
    kept = [*(SPACE if space is SPACE else ["string"]), "value", "state", "kb"]
    before, after = ([[t[key] for key in kept] for t in run.trials[:30]] for run in (first, later))
    assert repr(before) == repr(after)


def test_a_space_names_the_columns_and_groups(tmp_path, capsys):
    space = {"a": ["x", "y"], "b": ["x", "y"], "c": [1, 2, 4]} | dict.fromkeys(
        "defghijklmn", range(2)
    )
    options = {"algorithm": "ecga:population=200", "seed": 1, "session": tmp_path / "a.eda"}
    result = edatui.maximize(lambda c: c["a"] != c["b"], space, budget=450, **options)
    export(tmp_path / "a.eda", to="json")
    data = json.loads(capsys.readouterr().out)
    assert data["labels"] == list(space) and data["trials"] == list(result.trials)
    assert any(["a", "b"] in frame["groups"] for frame in data["frames"])
    export(tmp_path / "a.eda", to="csv")
    last = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))[-1]
    assert {"P(a=y)", "P(c=2)", "P(c=4)"} < set(last)
    assert json.loads(last["config"]) == result.config


def test_svg_shows_the_chosen_frame(session, tmp_path):
    export(session, to="svg", output=tmp_path / "a.svg", frame=2, size="80x24", theme="light")
    words = [text.strip() for text in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()]
    assert "Linkage" in words
    assert words[words.index("evaluations") + 2] == "300"


@pytest.mark.parametrize("name", ["a.eda", "copy.csv"])
def test_a_session_is_never_overwritten(session, tmp_path, name):
    (tmp_path / name).write_bytes(before := session.read_bytes())
    with pytest.raises(edatui.InputError, match="is a session"):
        export(session, to="csv", output=tmp_path / name)
    assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"to": "svg", "frame": 8}, "no frame 8"),
        ({"to": "svg", "size": "big"}, "--size"),
        ({"to": "csv", "frame": 0}, "for svg"),
        ({"to": "ioh"}, "needs --output"),
    ],
)
def test_bad_options_name_their_cause(session, options, cause):
    with pytest.raises(edatui.InputError, match=cause):
        export(session, **options)


def test_a_failure_leaves_the_old_file_and_no_other(session, tmp_path, monkeypatch):
    def fail(session, table, stream):
        stream.write("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("edatui.session.export.write_csv", fail)
    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(edatui.InputError, match="No space left"):
        export(session, to="csv", output=tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "old"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.csv", "a.eda"]
