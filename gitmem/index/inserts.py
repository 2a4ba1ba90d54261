"""Gathers new rows for the cache's tables. SQLite takes many at once several times faster than one by one."""

import sqlite3
from collections import defaultdict
from typing import Any


class Inserts(defaultdict[str, list[tuple[Any, ...]]]):
    """The rows for each table. A table's name may be followed by its columns, as in SQL."""

    def __init__(self) -> None:
        super().__init__(list)

    def run(self, database: sqlite3.Connection) -> None:
        for table, rows in self.items():
            if rows:
                database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
        self.clear()
