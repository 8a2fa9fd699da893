import pytest

from tests.problems.reading import BUILT_IN


@pytest.fixture
def read(tmp_path):
    def objective(format, content, name="problem"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return BUILT_IN.problem(tmp_path / name, format).objective()

    return objective
