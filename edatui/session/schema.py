"""The tables of each format of a session."""

FORMAT_VERSION = 2

_SHARED = {
    "run": "name TEXT PRIMARY KEY, data BLOB NOT NULL",
    "improvements": "id INTEGER PRIMARY KEY, evaluations INTEGER NOT NULL, value REAL NOT NULL",
    "timeline": "evaluations INTEGER PRIMARY KEY, step INTEGER NOT NULL, "
    "restarts INTEGER NOT NULL, seconds REAL NOT NULL, "
    "best REAL, mean REAL, spread REAL, entropy REAL",
    "frames": "evaluations INTEGER PRIMARY KEY, data BLOB NOT NULL",
}
#: A released format's entry never changes. The seal reads its tables in this order.
TABLES = {
    1: _SHARED | {"journal": "id INTEGER PRIMARY KEY, calls INTEGER NOT NULL, data BLOB NOT NULL"},
    2: _SHARED | {"trials": "id INTEGER PRIMARY KEY, count INTEGER NOT NULL, data BLOB NOT NULL"},
}


def statements(version: int) -> dict[str, str]:
    """The statement that makes each table, as SQLite keeps it."""
    return {name: f"CREATE TABLE {name} ({columns})" for name, columns in TABLES[version].items()}
