"""The plugins of the tutorial do what it says; `test_manual` runs its commands."""

import runpy

import pytest

import edatui
from edatui.conformance import checks_of
from edatui.registry.catalog import Registry
from tests.docs.test_manual import BLOCK
from tests.support import ROOT


@pytest.fixture(autouse=True)
def _among_the_tutorial_s_files(tmp_path, monkeypatch):
    for note, _, code in BLOCK.findall((ROOT / "docs" / "plugins.md").read_text()):
        if note.startswith("file: "):
            (tmp_path / note.removeprefix("file: ")).write_text(code)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("plugin", ["ramp.py", "cautious.py", "nearby.py"])
def test_its_plugins_pass_the_checks(plugin):
    assert sum(check.run().status == "passed" for check in checks_of(plugin)) >= 5


def test_its_pytest_example_passes():
    test = runpy.run_path("test_walker.py")["test_conformance"]
    checks = test.pytestmark[0].args[1]
    assert len(checks) == 9
    for check in checks:
        test(check)


def test_its_proposer_can_be_asked():
    lab = edatui.Optimizer(12, sense="max", seed=1, algorithm="nearby", plugins="nearby.py")
    for _ in range(40):
        for trial in lab.ask(4):
            lab.tell(trial.id, trial.config.sum())
    assert lab.result.value == 12


def test_its_file_format_finds_the_cover():
    assert edatui.run("star.edges", plugins="cover.py", seed=1).best.tolist() == [1, 0, 0, 0]


def test_its_panel_draws_what_its_algorithm_recorded():
    plugins = ["ramp.py", "walker.py"]
    settings = {"algorithm": "walker", "initial": "0" * 50, "seed": 1, "session": "walk.eda"}
    assert edatui.run("ramp:n=50", plugins=plugins, **settings).stop == "target"
    (panel,) = [kind() for kind in Registry(plugins).panels() if kind.title == "Flips"]
    scene, canvas = edatui.Scene.at_end(edatui.load("walk.eda")), edatui.Canvas(60, 10)
    assert panel.applies(scene.frame)
    panel.draw(canvas, scene)
    assert "50 flips kept" in str(canvas)
