"""The benchmarks are not run here, but a rename must not break them unseen."""

import importlib

import pytest

from benchmarks.__main__ import summaries


@pytest.mark.parametrize("name", summaries())
def test_each_benchmark_can_be_imported(name):
    assert callable(importlib.import_module(f"benchmarks.{name}").main)
