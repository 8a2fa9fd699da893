"""How long large problem files take to read."""

import gzip
import tempfile
import time
from pathlib import Path

import numpy as np

from edatui.core.arrays import Array
from edatui.registry.catalog import default_registry

SIZES = (100_000, 1_000_000)


def _lines(*columns: Array) -> str:
    return "".join(" ".join(map(str, row)) + "\n" for row in np.column_stack(columns).tolist())


def _files(count: int) -> list[tuple[str, str, bytes]]:
    """The name, format and content of random files with `count` clauses or edges."""
    rng, n = np.random.default_rng(1), count // 4
    variables, weights = rng.integers(1, n + 1, (count, 3)), rng.integers(1, 1000, count)
    literals, zeros = variables * rng.choice([-1, 1], (count, 3)), np.zeros(count, int)
    cnf = f"p cnf {n} {count}\n{_lines(literals, zeros)}".encode()
    wcnf = f"p wcnf {n} {count} 900\n{_lines(weights, literals, zeros)}".encode()
    ends = np.column_stack([variables[:, 0], (variables[:, 0] + variables[:, 1] % (n - 1)) % n + 1])
    graph = f"{n} {count}\n{_lines(ends, weights)}".encode()
    return [
        ("formula.cnf", "cnf", cnf),
        ("formula.cnf.gz", "cnf", gzip.compress(cnf, 1)),
        ("formula.wcnf", "wcnf", wcnf),
        ("graph.txt", "maxcut", graph),
    ]


def main() -> None:
    print("| File | Clauses or edges | MB | Seconds |\n|---|--:|--:|--:|")
    registry = default_registry()
    with tempfile.TemporaryDirectory() as folder:
        for count in SIZES:
            for name, format, content in _files(count):
                path = Path(folder, name)
                path.write_bytes(content)
                started = time.perf_counter()
                registry.problem(path, format).objective()
                seconds = time.perf_counter() - started
                print(f"| {name} | {count:,} | {len(content) / 1e6:.1f} | {seconds:.2f} |")


if __name__ == "__main__":
    main()
