"""What the built-in lessons say, checked against their runs and against sums made here."""

import itertools
import math
from collections import Counter
from functools import cache

import numpy as np
import pytest

import edatui
from edatui.registry.catalog import default_registry
from edatui.ui.lessons.lesson import built_in
from edatui.ui.lessons.player import LessonPlayer

LESSONS = built_in()


@cache
def played(name):
    return LessonPlayer.prepared(LESSONS[name], default_registry())


def says(name, *phrases):
    player = played(name)
    text = " ".join(page.text(player.tracks, page.at) for page in player.pages)
    return all(phrase in text for phrase in phrases)


def ones_in_blocks(frame):
    return frame.picture.sample.reshape(-1, 5).sum(1)


@pytest.mark.parametrize("name", LESSONS)
def test_every_caption_comes_true(name):
    player = played(name)
    assert [page.caption for page in player.pages] == LESSONS[name].captions
    assert player.pages[-1].at == player.playhead.end
    assert len(LESSONS[name].title) <= 28


def test_the_sentence():
    (track,) = played("sentence").tracks
    assert track.session.result.config == {"text": "methinks it is like a weasel"}
    assert round(math.log10(track.symbols**track.header.n)) == 30
    assert np.ptp(track.session.frames[0].probabilities) == 0


def test_the_compact_ga_keeps_up_with_the_simple_one():
    simple, compact = played("compact").tracks
    assert 2 / 3 < compact.end / simple.end < 3 / 2
    for at in simple.counts:
        ones = [track.frame_at(at).probabilities[:, 1].mean() for track in (simple, compact)]
        assert abs(ones[0] - ones[1]) < 0.1


def test_one_bit_of_a_trap_points_the_wrong_way():
    def mean_value(first):
        blocks = [(first, *rest) for rest in itertools.product((0, 1), repeat=4)]
        return np.mean([5 if all(block) else 4 - sum(block) for block in blocks])

    assert says("trap", f"1 is worth {mean_value(1):.2f}", f"0 is worth {mean_value(0):g}.")
    (track,) = played("trap").tracks
    assert not ones_in_blocks(track.session.frames[-1]).any()


def test_the_merges_have_the_lengths_that_are_said():
    strings = LESSONS["merges"].initial

    def bits(*groups):
        counts = [Counter(tuple(s[i] for i in group) for s in strings) for group in groups]
        data = sum(n * math.log2(8 / n) for count in counts for n in count.values())
        return data + math.log2(9) * sum(2 ** len(group) - 1 for group in groups)

    alone, merged, twice = bits([0], [1], [2], [3]), bits([0, 2], [1], [3]), bits([0, 2], [1, 3])
    assert says("merges", f"from {alone:.2f} to {merged:.2f}", f"give {twice:.2f} bits")
    assert says("merges", f"by {alone - merged + math.log2(9):.2f}", f"or {4 * math.log2(9):.2f}")
    first, second = played("merges").tracks[0].session.frames
    assert sorted("".join(map(str, row)) for row in first.picture.sample) == sorted(strings)
    assert sorted(second.groups) == [[0, 2], [1], [3]]
    assert (second.picture.sample[:, 0] != second.picture.sample[:, 2]).all()


def test_umda_and_ecga_differ_only_in_their_model():
    player = played("linkage")
    umda, ecga = player.tracks
    assert umda.header.selection == ecga.header.selection == "tournament:size=16"
    assert (umda.session.frames[0].picture.sample == ecga.session.frames[0].picture.sample).all()
    frames = [track.frame_at(player.pages[2].at) for track in player.tracks]
    whole = [np.mean(ones_in_blocks(frame) == 5) for frame in frames]
    assert whole[0] < 1 / 32 and whole[1] > 4 / 32
    table = frames[1].picture.explanation.tables[0]
    first = table.where((table.symbols.sum(1) == 5) & (table.positions == 0).any(1))
    joint, *_, product = first.columns.values()
    assert joint[0] > 5 * product[0]


def test_ecga_needs_the_strong_selection():
    lesson = LESSONS["linkage"]
    weak = edatui.run(
        lesson.problem, algorithm=lesson.runs[1].algorithm, selection="truncation", seed=lesson.seed
    )
    assert weak.value < 50


def test_the_surrogate_needs_a_few_dozen_calls():
    (track,) = played("surrogate").tracks
    assert track.end <= 72 and len(set(track.session.result.best)) == 4
