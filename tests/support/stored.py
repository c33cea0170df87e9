"""All that a home folder keeps, for searching."""

import sqlite3
import zlib
from contextlib import closing, suppress


def contents(folder):
    """Each file, and each stored value that is compressed."""
    for path in folder.rglob("*"):
        if path.is_file():
            yield path.name, path.read_bytes()
    with closing(sqlite3.connect(next(folder.rglob("phonewright.db")))) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            for cell in (cell for row in database.execute(f"SELECT * FROM {table}") for cell in row):
                with suppress(zlib.error, TypeError):
                    yield table, zlib.decompress(cell)
