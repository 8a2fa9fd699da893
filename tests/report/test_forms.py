"""The report as text, JSON and HTML, and its command."""

import json
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest

import edatui
from edatui.cli.report import report as report_command
from edatui.report import report as module
from edatui.report.forms.numbers import duration, short_change, with_error
from tests.support import command

NAME, CHOICE = "<script>[bold]$a_b$", "\x1b[31m</svg><img src=x>漢"
SPACE = {NAME: [CHOICE, "plain"], "size": range(20), "fast": [False, True], "idle": list("ab")}


def speed(config):
    if config["size"] == 7:
        raise ValueError("<b>seven</b>")
    return 10 * (config[NAME] == CHOICE) * config["fast"] + config["size"] / 4


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "a.eda"
    start = {NAME: "plain", "size": 0, "fast": False, "idle": "a"}
    options = {"budget": 90, "seed": 1, "keep_going": True, "initial": [start], "session": path}
    edatui.maximize(speed, SPACE, algorithm="random", **options)
    return path


@pytest.fixture(scope="module")
def report(session):
    with edatui.load(session) as opened:
        return opened.result.report()


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.texts.append(text.strip())


def test_the_command_prints_the_report_s_json(session, report):
    done = command("report", session, "--json", cwd=session.parent)
    found = json.loads(done.stdout, parse_constant=pytest.fail)
    assert (done.returncode, done.stderr) == (0, "")
    assert (found["importance"], found["fit"]) == (report.importance, report.fit)
    assert found["interactions"][0]["variables"] == [NAME, "fast"]
    assert found["changes"] == {NAME: CHOICE, "size": report.best.config["size"], "fast": True}


@pytest.mark.parametrize("width", [60, 100])
def test_the_text_fits_and_keeps_names_as_text(report, width):
    text = report.to_text(width)
    assert max(map(len, text.splitlines())) <= width
    assert NAME in text and "<b>seven</b>" in text and "\x1b" not in text


def test_the_page_stands_alone_and_keeps_names_as_text(session, tmp_path):
    report_command(session, output=tmp_path / "a.html")
    source = (tmp_path / "a.html").read_text(encoding="utf-8")
    page = Page(source)
    # The run's progress, three effects, one interaction and the model's check.
    assert page.tags.count("svg") == source.count("</svg>") == 6
    assert NAME in page.texts and not {"script", "img", "link"} & set(page.tags)
    assert "http" not in source.replace("http-equiv", "") and "\x1b" not in source
    ids = {value for key, value in page.attributes if key == "id"}
    assert set(re.findall(r'(?:href="|url\()#(\w+)', source)) <= ids


def test_a_notebook_gets_a_part_of_a_page_whose_style_stays_inside():
    source = edatui.maximize(sum, 6, algorithm="random", budget=5, seed=1).report()._repr_html_()
    assert "too few trials" in source and not {"html", "body"} & set(Page(source).tags)
    selectors = re.findall(r"([^{},]+)(?:,|\{[^}]*\})", re.split("</?style>", source)[1])
    assert all(selector.strip().startswith(".edatui") for selector in selectors)


def test_without_the_extra_a_notebook_gets_text_and_a_file_is_refused(report, monkeypatch):
    monkeypatch.setattr(module, "can_plot", lambda: False)
    assert report._repr_html_() is None and repr(report) == report.to_text()
    with pytest.raises(edatui.InputError, match=r"edatui\[plot\]"):
        report.to_html()


def test_an_output_that_is_not_html_is_refused(session):
    with pytest.raises(edatui.InputError, match="HTML file"):
        report_command(session, output=session)


def test_numbers_have_the_digits_that_count():
    assert [with_error(2072.634, 7.71), with_error(0.5, None)] == ["2072.6 ± 7.7", "0.5"]
    assert list(map(short_change, (0, -0.0123, 999.9, -43210))) == ["0", "-0.0123", "+1k", "-43.2k"]
    assert list(map(duration, (0.002, 90, 9000))) == ["2 ms", "90 s", "2.5 h"]


def test_interactions_too_many_to_single_out_are_not_denied(tmp_path):
    # Its value counts the neighbours that differ, so all of its variation is from interactions.
    path = shutil.copy(Path(__file__).parents[1] / "session" / "format-1.eda", tmp_path)
    with edatui.load(path) as opened:
        found = opened.result.report()
    assert not found.interactions
    assert "of the variation seems to come from such cases" in found.to_text(400)
