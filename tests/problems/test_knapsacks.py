import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edatui
from tests.problems.reading import STRINGS, lines, table

amounts = st.lists(st.integers(0, 9), min_size=3, max_size=3)


def brute_force(values, weights, capacities):
    fits = [all(np.dot(weights, x) <= capacities) for x in STRINGS]
    return [np.dot(values, x) if fit else None for x, fit in zip(STRINGS, fits, strict=True)]


def pisinger(number, values, weights, capacity, optimum):
    items = "".join(f"{i},{v},{w},0\n" for i, v, w in zip((1, 2, 3), values, weights, strict=True))
    return f"knapPI_1_3_9_{number}\nn 3\nc {capacity}\nz {optimum}\ntime 0.00\n{items}-----\n\n"


@given(amounts, amounts, st.integers(0, 20))
def test_one_constraint_against_brute_force(read, values, weights, capacity):
    expected = brute_force(values, [weights], [capacity])
    jooken = f"3\n{lines(zip(range(3), values, weights, strict=True))}{capacity}\n"
    assert table(read("jooken", jooken)) == expected
    other = pisinger(1, [1, 1, 1], [1, 1, 1], 1, 1)
    text = other + pisinger(2, values, weights, capacity, 7) + other
    for saved in (text, text.replace(",", ";").replace("\n", ";;\n"), text.replace("-----", "")):
        objective = read("pisinger:instance=2", saved)
        assert (table(objective), objective.optimum) == (expected, 7)


@given(amounts, st.lists(st.tuples(amounts, st.integers(0, 20)), min_size=1, max_size=4))
def test_each_layout_of_several_constraints_against_brute_force(read, values, constraints):
    weights, capacities = zip(*constraints, strict=True)
    first = lines([[3, len(weights), 7], values, *weights, capacities])
    second = lines([[len(weights), 3], values, capacities, *weights, [7]])
    titled = f"Prose, and 1 2\nproblem A.DAT\n++++\n1 1 // m n\n1\n1\n1\n1\nproblem B.DAT\n{second}"
    for format, text in [
        ("mknap", first),
        ("mknap:instance=2", "2\n1 1 0\n1 1 1\n" + first.replace(" ", "\n")),
        ("mknap", second),
        ("mknap:instance=2", titled),
    ]:
        objective = read(format, text)
        assert (table(objective), objective.optimum) == (
            brute_force(values, weights, capacities),
            7,
        )


def test_the_violation_is_the_total_excess_and_an_optimum_of_0_is_unknown(read):
    objective = read("mknap", "1\n2 3 0\n1 1\n0.1 0.2\n5 5\n1 2\n0.3 7 2.5\n")
    assert objective.constraint(np.ones(2, np.int8), objective.data) == 3.5
    assert objective.optimum is None


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("knapsack", f"1 {2**53}\n1 {2**53 + 1}", f"line 2: {2**53 + 1} has more digits"),
        ("knapsack", "1 0.3\n1 0.30000000000000000001", "line 2: 0.3000.* has more digits"),
        ("knapsack", "1 0\n1 1e-400", "line 2: 1e-400 has more digits"),
        ("knapsack", f"2 9\n{2**53} 1\n1 1", "so 1 would be rounded"),
        ("knapsack", "2 1\n1 1e-30\n1 1e-60", "in the constraint, 1e-60 would be rounded"),
        ("mknap", f"1\n1 1 0\n1\n{2**53 + 1}\n{2**53}", "line 4: .* has more digits"),
        ("mknap", "2 2\n0\n1 1\n1 1\n1 1\n1 1", "line 6: the weights should end"),
        ("mknap", "2\n1 1 0\n1 1 1", "the file ends"),
        ("mknap:instance=2", "1\n1 1 0\n1 1 1", "no instance 2; the file has 1"),
        ("jooken", "2\n0 1 1\n1 1 1\n", "ends where a line 'capacity'"),
        ("pisinger", "a\nn 2\nc 5\nz 1\ntime 0\n1,1,1,1\n-----\n", "line 6: the file ends after 1"),
        ("pisinger", "1,1,1,1\n", "no instance starts with"),
    ],
)
def test_what_cannot_be_read_right_is_refused(read, format, text, message):
    with pytest.raises(edatui.InputError, match=message):
        read(format, text)


@pytest.mark.parametrize(
    "words",
    [
        (2**53, 1, 2**53, 2**53),
        (2**70, 1, 2, 2**70),
        ("0.1", "0.2", "0.3333333333333333", "0.3"),
        ("1", "1e-20", "0.5", "1"),
        ("1000000000000000.5", "0.001", "0.5", "1000000000000001"),
    ],
)
def test_feasibility_is_exact_to_the_last_digit(read, words):
    *weights, capacity = map(Fraction, words)
    expected = brute_force([1, 1, 1], [weights], [capacity])
    items = lines(zip(itertools.repeat(1), words[:3]))
    assert table(read("knapsack", f"3 {words[3]}\n{items}")) == expected
    assert table(read("mknap", lines([[3, 1, 0], [1, 1, 1], words]))) == expected


@pytest.mark.parametrize("spelling", ["{!r}", "{:.16g}", "{:.17g}", "{:.18e}", "{:.20f}"])
def test_floats_are_read_however_a_program_printed_them(read, spelling):
    values, weights = np.random.default_rng(1).lognormal(0, 3, (2, 500))
    items = lines(map(spelling.format, pair) for pair in np.c_[values, weights].tolist())
    objective, x = read("knapsack", f"500 10\n{items}"), np.ones(500, np.int8)
    assert objective.function(x, objective.data) == pytest.approx(values.sum(), 1e-14)
    assert objective.constraint(x, objective.data) == pytest.approx(weights.sum() - 10, 1e-14)
