import itertools
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from edatui.ui.canvas import GLYPH, INK, PAPER, Canvas
from edatui.ui.canvas_widget import strip_of
from edatui.ui.figures import brief, round_ticks
from edatui.ui.palette import DARK, LIGHT, PLAIN, nearest_of_256
from edatui.ui.svg import svg_of


@given(st.text(st.characters(), max_size=30), st.integers(-3, 14), st.integers(-1, 1))
def test_any_text_fills_its_line_exactly_and_is_inert(text, x, y):
    canvas = Canvas(12, 1)
    canvas.text(0, 0, "日本語日本語")
    canvas.text(x, y, text)
    strip = strip_of(canvas.cells[:, 0], "all", DARK.background)
    assert sum(cell_len(segment.text) for segment in strip) == 12
    assert not set(strip.text) & set("\x1b\x9b\n\r\t\0")
    assert ElementTree.fromstring(svg_of([strip], DARK)).tag.endswith("svg")


def test_long_text_is_cut_with_a_sign():
    canvas = Canvas(6, 1)
    canvas.text(1, 0, "abcdefgh")
    assert str(canvas) == " abcd…"


@given(st.lists(st.sampled_from([1, 2, 3]), min_size=12, max_size=12))
def test_pixels_can_be_read_back_from_the_cells(colours):
    pixels, canvas = np.reshape(colours, (4, 3)), Canvas(3, 2)
    canvas.pixels(pixels)
    for half, inked in enumerate(("▀█", "▄█")):
        lit = np.isin(canvas.cells[GLYPH], list(map(ord, inked)))
        assert (np.where(lit, canvas.cells[INK], canvas.cells[PAPER]) == pixels[half::2]).all()


def test_without_colour_a_heat_map_is_shades():
    canvas = Canvas(5, 1, PLAIN)
    canvas.heat(np.linspace(0, 1, 5)[None])
    assert str(canvas) == " ░▒▓█"


def test_bars_and_dots():
    canvas = Canvas(4, 2)
    canvas.part(width=3).bars(np.array([0, 0.25, 0.75]), DARK.text)
    corner = canvas.part(3, 0, 1, 1)
    for dots in ([[1, 0], [0, 0], [0, 0], [0, 0]], [[0, 0], [0, 0], [0, 0], [0, 1]]):
        corner.dots(np.array(dots, bool), DARK.text)
    assert str(canvas) == "  ▄⢁\n ▄█ "


@given(st.floats(-1e9, 1e9), st.floats(1e-3, 1e9), st.integers(1, 12))
def test_ticks_are_few_and_in_range(low, span, most):
    ticks = round_ticks(low, low + span, most)
    assert most // 3 <= len(ticks) <= most + 1
    assert all(low - 1e-6 <= tick <= low + span + 1e-6 for tick in ticks)


def test_ticks_are_round():
    assert round_ticks(3, 47, 5) == [10, 20, 30, 40]


def test_brief_numbers():
    assert list(map(brief, (0, 950, 999.6, 12_345, 4e6))) == ["0", "950", "1k", "12.3k", "4M"]


def test_a_dark_tint_stays_dark_in_256_colours():
    assert nearest_of_256(0x1F2F3E) == 0x303030


#: Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
DEFICIENCIES = {
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("palette", [DARK, LIGHT], ids=["dark", "light"])
@pytest.mark.parametrize("deficiency", DEFICIENCIES)
def test_zero_one_and_undecided_differ_for_the_colour_blind(palette, deficiency):
    def seen(colour):
        linear = (np.array(list(colour.to_bytes(3))) / 255) ** 2.2
        return np.clip(DEFICIENCIES[deficiency] @ linear, 0, 1) ** (1 / 2.2)

    for first, second in itertools.combinations((*palette.hues[:2], palette.neutral), 2):
        assert np.linalg.norm(seen(first) - seen(second)) > 0.4
