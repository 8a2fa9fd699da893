import bz2
import contextlib
import gzip
import lzma

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import edatui
from edatui.core.limits import MAX_FILE_BYTES
from tests.problems.reading import SAMPLES, STRINGS, lines, table

# Small random matrices often look as if they were in another format.
pytestmark = pytest.mark.filterwarnings("ignore:.*is read as a")


def is_false(clause, x):
    return not any(x[abs(literal) - 1] == (literal > 0) for literal in clause)


clauses = st.lists(st.sampled_from([1, 2, 3, -1, -2, -3]), max_size=3)
entries = st.lists(st.tuples(st.integers(1, 3), st.integers(1, 3), st.integers(-9, 9)), max_size=6)


@given(st.lists(clauses, max_size=6), st.sampled_from([" ", "\n", "\nc 1 0\n"]))
def test_cnf_against_brute_force(read, formula, gap):
    words = [str(number) for clause in formula for number in [*clause, 0]]
    objective = read("cnf", f"p cnf 3 {len(formula)}\n{gap.join(words)}")
    assert table(objective) == [sum(is_false(c, x) for c in formula) for x in STRINGS]


@given(st.lists(st.tuples(st.integers(0, 5), clauses), max_size=6))
def test_both_wcnf_layouts_against_brute_force(read, formula):
    formula = [*formula, (1, [3])]
    false = [[weight for weight, clause in formula if is_false(clause, x)] for x in STRINGS]
    expected = [None if max(weights, default=0) >= 4 else sum(weights) for weights in false]
    old = f"p wcnf 3 {len(formula)} 4\n" + lines([w, *c, 0] for w, c in formula)
    new = "c{\n" + lines(["h" if w >= 4 else w, *c, 0] for w, c in formula)
    assert table(read("wcnf", old)) == table(read("wcnf", new)) == expected


@given(entries)
def test_pair_formats_against_brute_force(read, rows):
    def total(term):
        return [sum(w * term(x[i - 1], x[j - 1], i != j) for i, j, w in rows) for x in STRINGS]

    m, body = len(rows), lines(rows)
    from_zero = lines((i - 1, j - 1, w) for i, j, w in rows)
    diagonals = sum(i == j for i, j, _ in rows)
    doubled = total(lambda a, b, apart: a * b * (1 + apart))
    assert table(read("maxcut", f"3 {m}\n{body}")) == total(lambda a, b, _: a != b)
    assert table(read("biqmac", f"3 {m}\n{body}")) == doubled
    assert table(read("mqlib", f"3 {m}\n{body}")) == doubled
    assert table(read("orlib:instance=2", f"2\n1 0\n3 {m}\n{body}")) == doubled
    qubo = read("qubo", f"p qubo 0 3 {diagonals} {m - diagonals}\n{from_zero}")
    assert table(qubo) == total(lambda a, b, _: a * b)
    ising = read("ising-p3", f"0 010\n{m}\n{from_zero}")
    assert table(ising) == total(lambda a, b, _: -(2 * a - 1) * (2 * b - 1))


def test_a_knapsack_filled_exactly_is_feasible(read):
    expected = [0, 8, 4, None, 5, None, 9, None]
    assert table(read("knapsack", SAMPLES["knapsack"])) == expected
    assert table(read("knapsack", SAMPLES["knapsack"] + "1 1 0\n")) == expected


def test_the_last_nk_windows_are_cut_short(read):
    objective = read("nk-dsmga2", SAMPLES["nk-dsmga2"])
    expected = [(2 * c + a + 1) + 10 * (2 * a + b + 1) + 100 * (b + 1) for a, b, c in STRINGS]
    assert table(objective) == expected
    assert objective.optimum == 244


def test_an_energy_per_spin_becomes_the_whole_ground_energy(read):
    objective = read("ising-dsmga2", SAMPLES["ising-dsmga2"])
    assert objective.optimum == min(table(objective)) == -4


def test_a_weight_just_below_a_huge_top_is_soft(read):
    text = f"p wcnf 2 2 {2**62 + 1}\n{2**62} 1 0\n{2**62 + 1} 2 0\n"
    assert table(read("wcnf", text)) == [None, 2**62, None, 0]


@pytest.mark.parametrize("ending", ["0\n", "%\n0\n", "\n\n"])
def test_what_may_follow_the_last_clause(read, ending):
    for format in ("cnf", "wcnf"):
        assert table(read(format, SAMPLES[format] + ending)) == table(read(format, SAMPLES[format]))


def test_missing_zeros_are_supplied_only_where_the_header_agrees(read):
    with pytest.warns(edatui.EdatuiWarning, match="closing zeros"):
        mended = read("cnf", "p cnf 3 3\n1 -2\n2 3 0\n-1 -3\n")
    assert table(mended) == table(read("cnf", SAMPLES["cnf"]))


@pytest.mark.parametrize("format", SAMPLES)
def test_the_way_a_file_is_saved_changes_nothing(read, format):
    text = SAMPLES[format]
    expected = table(read(format, text))
    for variant in (
        "\ufeff" + text,
        text.rstrip(),
        text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        "\n " + text.replace(" ", " \t ").replace("\n", " \n\n\t"),
        "# caf\xe9\n".encode("latin-1") + text.encode(),
    ):
        assert table(read(format, variant)) == expected
    for suffix, library in {"gz": gzip, "xz": lzma, "BZ2": bz2}.items():
        assert table(read(format, library.compress(text.encode()), f"p.{suffix}")) == expected


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("cnf", "", "line 1: expected 'p cnf n m'"),
        ("cnf", "c\np wcnf 1 1\n1 1 0", "line 2: expected 'p cnf n m'"),
        ("cnf", "p cnf 2 1\n\n1 3 0", "line 3: a literal .* not 3"),
        ("cnf", "p cnf 2 1\n1 1.5 0", "line 2: a literal .* not 1.5"),
        ("cnf", "p cnf 2 1\n1 0\n2 0\n", "line 3: the header announces 1 clauses"),
        ("cnf", "p cnf 2 3\n1 0\n2 0\n", "line 3: the header announces 3 clauses"),
        ("cnf", "p cnf 100000000000 1\n1 0", "line 1: the number of variables .* 2,000,000"),
        ("cnf", "p cnf 1 100000000000\n1 0", "line 1: the number of clauses"),
        ("wcnf", "h 1 0\n2 100000000000 0", "line 2: a literal"),
        ("wcnf", "h 1 0\n-2 1 0", "line 2: a clause's weight"),
        ("wcnf", "h 1\nh 2 0", "line 2: the clause before"),
        ("wcnf", "h 1 0\n3 1 2", "line 2: the last clause"),
        ("wcnf", f"p wcnf 1 1 {2**63 - 1}\n{2**63 - 2} 1 0", "line 2: .* would be rounded"),
        ("wcnf", f"{2**52} 1 0\n{2**52 + 1} 2 0", "would be rounded"),
        ("biqmac", f"2 1\n1 2 -{2**60 + 1}", "line 2: .* would be rounded"),
        ("wcnf", "c nothing", "no variables"),
        ("maxcut", "2 1\n0 1 1", "line 2: an index .* 1 to 2, not 0"),
        ("maxcut", "2 2\n1 2\n1 2 1 1", "line 2: expected 'i j weight', found 2"),
        ("maxcut", "2 1\n1 2 1 1", "line 2: expected 'i j weight', found 4"),
        ("maxcut", "2 2\n1 2 1", "line 2: the file ends after 1 of its 2"),
        ("maxcut", "2 1\n1 2 1\n1 2 1", "line 3: the file goes on"),
        ("maxcut", "2 1\n1 2 nan", "line 2: 'nan' is not a number"),
        ("maxcut", "2 1\n1 2 1,5", "line 2: '1,5' is not a number"),
        ("maxcut", "2 1\n1 2 1e999", "line 2: '1e999' is too large"),
        ("maxcut", "2 1\n1 2 \x1b[2J", r"'\\x1b\[2J' is not a number"),
        ("maxcut", "2 1\n1 2 1".encode("utf-16"), "save it as UTF-8"),
        ("qubo", "p qubo 0 2 1 0\n0 1 1", "line 1: the header announces 1 diagonals"),
        ("orlib:instance=3", SAMPLES["orlib"], "no instance 3; the file has 2"),
        ("knapsack", "1 5\n1 1\n2 2", "line 3: the file goes on"),
        ("ising-p3", "\n-2\n", "line 2: expected an energy and a string"),
        ("nk-dsmga2", "4 1 2\n", "only step 1"),
        ("nk-dsmga2", "2000000 30 1\n", "the file ends"),
        ("nk-dsmga2", "2 0 1\n1 2 3 4\n6\n1 1", "line 4: the permutation has 1 twice"),
    ],
)
def test_a_damaged_file_is_refused_with_its_line(read, format, text, message):
    with pytest.raises(edatui.InputError, match=message):
        read(format, text)


def test_lines_are_counted_through_a_long_file(read):
    with pytest.raises(edatui.InputError, match="line 150002: 'x'"):
        read("cnf", "p cnf 12 150001\n" + "12 -1 0\n" * 150_000 + "x 0\n")


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_a_damaged_archive_is_refused(read, suffix, library):
    packed = library.compress(SAMPLES["cnf"].encode())
    for damaged in (packed[:-12], packed[:15] + bytes(9) + packed[24:], b"p cnf 1 0\n"):
        with pytest.raises(edatui.InputError, match="cannot read"):
            read("cnf", damaged, f"p.cnf.{suffix}")


def test_a_file_that_unpacks_to_gigabytes_is_refused(read):
    with pytest.raises(edatui.InputError, match=f"limit of {MAX_FILE_BYTES >> 20} MB"):
        read("cnf", gzip.compress(b" " * 2**20) * 4096, "p.cnf.gz")


def test_a_file_too_large_for_memory_is_refused_before_it_is_parsed(read, monkeypatch):
    monkeypatch.setattr("edatui.core.limits.memory_allowance", lambda: 2**26)
    with pytest.raises(edatui.InputError, match="with 900,003 numbers, needs"):
        read("maxcut", "x 3 300000\n" + "1 2 3\n" * 300_000)


SCRAPS = ["", "0", "-1", "1", "4", "\n", " ", "h", "p", "c", "%", "1e30", "0.5", "inf", "\xe9", "-"]


@pytest.mark.filterwarnings("ignore::edatui.EdatuiWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("format", SAMPLES)
@settings(max_examples=100)
@given(edits=st.lists(st.tuples(*[st.integers(0, n) for n in (50, 8)], st.sampled_from(SCRAPS))))
def test_any_damage_gives_an_objective_or_an_input_error(read, format, edits):
    text = SAMPLES[format]
    for at, length, scrap in edits[:3]:
        text = text[:at] + scrap + text[at + length :]
    with contextlib.suppress(edatui.InputError):
        objective = read(format, text)
        assert all(0 <= i < objective.n for part in objective.declared_parts() for i in part)
