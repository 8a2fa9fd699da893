import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edatui
from edatui.core.space.layout import Layout
from edatui.evaluator.evaluator import Evaluator
from edatui.models.compressor import compress

WORDS = np.array([[0, 0, 0], [1, 2, 1], [2, 1, 2]], np.int8)
SHARES = [0.5, 0.3, 0.2]


def search_over(alphabet):
    return edatui.Search(Evaluator(Layout.plain(alphabet), 1.0, False).door, alphabet, 1)


def sentences(count):
    """Three words, each after a symbol of noise."""
    rng = np.random.default_rng(1)
    noise = rng.integers(0, 3, (count, 3, 1), np.int8)
    return np.concatenate([noise, WORDS[rng.choice(3, (count, 3), p=SHARES)]], 2).reshape(count, 12)


@given(st.lists(st.integers(1, 127), max_size=20), st.integers(1, 9), st.integers(1, 300))
def test_it_expands_to_exactly_what_it_compressed(sizes, ancestors, count):
    alphabet, rng = np.array([2, *sizes]), np.random.default_rng(count)
    strings = rng.integers(0, alphabet, (ancestors, alphabet.size))[rng.choice(ancestors, count)]
    strings = np.where(rng.random(strings.shape) < 0.05, 0, strings).astype(np.int8)
    grammar = compress(strings, alphabet, search_over(alphabet).door)
    assert np.array_equal(grammar.expand(grammar.codes), strings)


def test_it_recovers_the_words_and_their_probabilities():
    search = search_over(np.full(12, 3))
    grammar = compress(sentences(5000), search.alphabet, search.door)
    sample = grammar.sample(20_000, search)
    view = grammar.view(sample)
    assert [list(group) for group in view.groups if len(group) > 1] == [
        [1, 2, 3],
        [5, 6, 7],
        [9, 10, 11],
    ]
    first = [symbol for symbol in view.facts["grammar"] if symbol["start"] == 1]
    assert [symbol["symbols"] for symbol in first] == WORDS.tolist()
    assert [symbol["probability"] for symbol in first] == pytest.approx(SHARES, abs=0.02)
    drawn = (sample[:, None, 5:8] == WORDS).all(axis=2)
    assert drawn.any(axis=1).all()
    assert drawn.mean(axis=0) == pytest.approx(SHARES, abs=0.03)


def test_its_data_bits_are_the_entropy_of_its_spans():
    strings, search = sentences(400), search_over(np.full(12, 3))
    grammar = compress(strings, search.alphabet, search.door)
    spans = np.split(strings, grammar.starts[1:], axis=1)
    counts = [count for span in spans for count in Counter(map(bytes, span)).values()]
    assert grammar.data_bits == pytest.approx(sum(c * math.log2(400 / c) for c in counts))
    assert grammar.model_bits + grammar.data_bits < 0.6 * strings.size * math.log2(3)


def test_noise_gets_no_symbols():
    search = search_over(np.full(50, 2))
    assert compress(search.random_strings(2000), search.alphabet, search.door).starts.size == 50


@pytest.mark.parametrize("seed", range(3))
def test_it_solves_trap_4_at_its_defaults(seed):
    result = edatui.run("trap:n=48,k=4", algorithm="compression", budget=1_000_000, seed=seed)
    assert result.stop == "target"
