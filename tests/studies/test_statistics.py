import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from edatui.studies.bisection import smallest_solving
from edatui.studies.statistics import growth_laws, holm, quantile, rank_test


def bisect(solves, smallest, largest):
    search, tried = smallest_solving(smallest, largest), []
    try:
        tried.append(next(search))
        while True:
            tried.append(search.send(solves(tried[-1])))
    except StopIteration as end:
        return end.value, tried


@given(st.integers(1, 10**6), st.integers(1, 40), st.integers(0, 10**6))
def test_bisection_ends_within_a_tenth_of_the_threshold(needed, smallest, largest):
    found, tried = bisect(lambda size: size >= needed, smallest, largest)
    assert all(smallest <= size <= largest for size in tried)
    assert len(set(tried)) == len(tried) <= 22
    if max(needed, smallest) > largest:
        assert found is None
    else:
        assert needed <= found <= 1.1 * max(needed, smallest)


@given(st.lists(st.integers(0, 10**6), min_size=1), st.sampled_from([0.25, 0.5, 0.75]))
def test_quantiles_are_numpys(values, share):
    assert quantile(values, share) == pytest.approx(np.quantile(values, share))


def test_a_quantile_that_rests_on_a_failed_run_is_unknown():
    times = [30, math.inf, 10, math.inf, 20]
    assert [quantile(times, share) for share in (0.25, 0.5, 0.6, 0.75)] == [20, 30, None, None]


def test_the_power_law_is_scipys_regression_on_logarithms():
    xs, ys = [20, 40, 80, 160, 320], [410, 1500, 7000, 24_000, 110_000]
    fit, line = growth_laws(xs, ys), stats.linregress(np.log(xs), np.log(ys))
    margin = stats.t.ppf(0.975, 3) * line.stderr
    expected = (math.exp(line.intercept), line.slope, line.slope - margin, line.slope + margin)
    assert tuple(fit.values()) == pytest.approx(expected)


def test_an_exponential_is_offered_only_where_it_is_the_better_fit():
    sizes = [10, 20, 30, 40]
    fit = growth_laws(sizes, [7 * 1.2**n for n in sizes])
    assert (fit["base_factor"], fit["base"]) == pytest.approx((7, 1.2))
    assert "base" not in growth_laws(sizes, [n**3 for n in sizes])
    assert "base" not in growth_laws(sizes, [1000 + n for n in sizes])
    assert "base" not in growth_laws([8, 12, 16], [130, 247, 464])


def test_the_rank_test_on_a_clean_sweep():
    fast, slow = [(0, 10 + i) for i in range(5)], [(0, 99), *((1, -i) for i in range(4))]
    assert rank_test(fast, slow) == pytest.approx((1, 2 / math.comb(10, 5)))
    assert rank_test(slow, fast)[0] == 0
    assert rank_test([(1, 0)] * 3, [(1, 0)] * 4) == (0.5, 1)


def test_holms_correction():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
