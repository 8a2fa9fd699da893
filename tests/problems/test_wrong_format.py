import warnings

import pytest

import edatui
from tests.problems.reading import SAMPLES

ALIKE = {"maxcut", "biqmac", "mqlib"}
QUBO, GRAPH = "2 2\n1 1 5\n1 2 -1\n", "3 4\n1 2 1\n2 3 1\n1 3 1\n3 1 1\n"


@pytest.mark.filterwarnings("ignore::edatui.EdatuiWarning")
@pytest.mark.parametrize("right", SAMPLES)
def test_each_wrong_format_names_the_right_one(tmp_path, right):
    (tmp_path / "p").write_text(SAMPLES[right])
    for wrong in {None, *SAMPLES} - (ALIKE if right in ALIKE else {right}):
        with pytest.raises(edatui.InputError, match=f"it fits.* --format {right}( or|$)"):
            edatui.run(tmp_path / "p", format=wrong)


def test_a_damaged_file_in_the_right_format_gets_no_such_advice(tmp_path):
    (tmp_path / "p.cnf").write_text("p cnf 1 1\n2 0\n")
    with pytest.raises(edatui.InputError, match=r"not 2$"):
        edatui.run(tmp_path / "p.cnf")


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("# From MQLib\n" + QUBO, "mqlib"),
        ("# Terms Q_{ii}x_i^2\n" + QUBO, "mqlib"),
        ("# Maximize x'Qx\n" + QUBO, "mqlib"),
        ("# to be minimised\n" + QUBO, "biqmac"),
        ("# An MQLib Max-Cut instance\n" + GRAPH, "maxcut"),
    ],
)
def test_comments_that_tell_the_meaning_are_heeded(read, text, right):
    for wrong in ALIKE - {right}:
        with pytest.raises(edatui.InputError, match=f"give --format {right}"):
            read(wrong, text)
    with warnings.catch_warnings(action="error"):
        read(right, text)


@pytest.mark.parametrize(
    ("wrong", "text", "name", "right"),
    [
        ("biqmac", "# instance 7\n" + QUBO, "p", "mqlib"),
        ("mqlib", QUBO, "p.sparse", "biqmac"),
        ("maxcut", QUBO, "p", "mqlib"),
        ("biqmac", GRAPH, "p", "maxcut"),
    ],
)
def test_weaker_signs_of_another_meaning_are_pointed_out(read, wrong, text, name, right):
    with pytest.warns(edatui.EdatuiWarning, match=f"--format {right}"):
        read(wrong, text, name)
    with warnings.catch_warnings(action="error"):
        read(right, text, name)
