import io

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import edatui
from tests.problems.reading import STRINGS, table


@given(
    st.lists(st.integers(-3, 3), min_size=6, max_size=6),
    st.sampled_from(["pattern", "integer", "real"]),
    st.sampled_from(["symmetric", "general", "upper", "lower"]),
    st.booleans(),
)
def test_what_scipy_writes_against_brute_force(read, entries, field, stored, dense):
    upper = np.zeros((3, 3), int)
    upper[np.triu_indices(3)] = entries
    upper = {"pattern": 1 * (upper != 0), "integer": upper, "real": upper / 4}[field]
    matrix = {"upper": upper, "lower": upper.T}.get(stored, upper + np.triu(upper, 1).T)
    written = io.BytesIO()
    scipy.io.mmwrite(
        written,
        matrix if dense and field != "pattern" else scipy.sparse.coo_array(matrix),
        field=field,
        symmetry="symmetric" if stored == "symmetric" else "general",
    )
    expected = [(upper * np.not_equal.outer(x, x)).sum() for x in STRINGS]
    assert table(read(None, written.getvalue(), "graph.mtx")) == expected


def test_a_directed_pattern_is_its_undirected_graph(read):
    text = "%MatrixMarket MATRIX Coordinate pattern general\n3 3 4\n1 2\n2 1\n2 3\n2 3\n"
    assert table(read("mtx", text)) == [(a != b) + (b != c) for a, b, c in STRINGS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("real general\n2 2 2\n1 2 1\n2 1 3", "line 3: the entry 1 2 is 1.0, but 2 1 is 3.0"),
        ("real general\n% c\n2 3 0", "line 3: a graph's matrix is square"),
        ("complex general\n2 2 0", "line 1: expected .* pattern, integer or real"),
        ("real skew-symmetric\n2 2 0", "line 1: expected .* general or symmetric"),
        ("pattern general\n2 2 1\n1 2 5", "line 3: expected 'i j', found 3"),
    ],
)
def test_a_matrix_that_is_no_graph_is_refused(read, text, message):
    with pytest.raises(edatui.InputError, match=message):
        read("mtx", f"%%MatrixMarket matrix coordinate {text}")
