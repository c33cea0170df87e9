"""All that the store keeps under a routine's name, to move or drop as one. Call it within a transaction."""

from typing import Any

from phonewright.store.state import Records, Table

#: Each table, and its column that has the name.
_COLUMNS = {"routine_approvals": "name", "consents": "routine", "runs": "routine", "schedules": "routine"}
#: A request for a risky step names the routine to which a standing consent would go.
_ABOUT_A_STEP = "json_valid(details) AND json_extract(details, '$._standing[0]') = ?"


class RoutineRecords(Records):
    def exist(self, name: str) -> bool:
        in_tables = (self._store.row(f"SELECT 1 FROM {t} WHERE {column} = ?", name) for t, column in _COLUMNS.items())
        return any(in_tables) or bool(self._facts(name))

    def phones_that_ran(self, name: str) -> set[str]:
        return {row[0] for row in self._store.rows("SELECT DISTINCT serial FROM runs WHERE routine = ?", name)}

    def is_approved_everywhere(self, name: str) -> bool:
        return bool(self._store.row("SELECT 1 FROM routine_approvals WHERE name = ? AND everywhere", name))

    def move(self, old: str, new: str) -> None:
        """A request to approve a version has the name in its title, and is withdrawn."""
        store = self._store
        store.change(
            """UPDATE runs SET origin = json_set(origin, '$.rows', ? || substr(json_extract(origin, '$.rows'), ?))
            WHERE routine = ? AND json_extract(origin, '$.rows') IS NOT NULL""",
            *(new, len(old) + 1, old),
        )
        store.change(
            """UPDATE runs SET result = json_replace(result, '$.run.routine', ?)
            WHERE routine = ? AND json_valid(result)""",
            *(new, old),
        )
        for table, column in _COLUMNS.items():
            store.change(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", new, old)
        store.change(
            f"""UPDATE requests SET details = json_replace(details, '$._standing[0]', ?, '$.routine', ?)
            WHERE {_ABOUT_A_STEP}""",
            *(new, new, old),
        )
        store.change("UPDATE requests SET state = 'withdrawn' WHERE kind = 'routine' AND subject = ?", old)
        for facts, key in self._facts(old):
            facts.set(new + key.removeprefix(old), facts.get(key))
            facts.set(key, None)

    def drop(self, name: str, *, keeps_runs_on: frozenset[str] = frozenset()) -> None:
        """All but its schedules."""
        store = self._store
        for serial in self.phones_that_ran(name) - keeps_runs_on:
            store.change("DELETE FROM runs WHERE routine = ? AND serial = ?", name, serial)
        store.change("DELETE FROM routine_approvals WHERE name = ?", name)
        store.change("DELETE FROM consents WHERE routine = ?", name)
        store.change(
            f"UPDATE requests SET state = 'withdrawn' WHERE (kind = 'routine' AND subject = ?) OR ({_ABOUT_A_STEP})",
            *(name, name),
        )
        for facts, key in self._facts(name):
            facts.set(key, None)

    def _facts(self, name: str) -> list[tuple[Table[Any], str]]:
        return [(table, key) for table in self._store.by_routine for key in table.all() if key.split("/")[0] == name]
