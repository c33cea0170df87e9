"""Numbered migrations. A released one is never edited: a change is a new entry at the end."""

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE screens (digest TEXT PRIMARY KEY, body BLOB NOT NULL)",
        """CREATE TABLE trace (
            id INTEGER PRIMARY KEY AUTOINCREMENT, serial TEXT NOT NULL, at REAL NOT NULL, seconds REAL,
            action TEXT NOT NULL, status TEXT NOT NULL, touched INTEGER NOT NULL, message TEXT NOT NULL,
            code TEXT, decisions TEXT NOT NULL, targets TEXT NOT NULL, before TEXT, after TEXT,
            run TEXT, preparatory INTEGER NOT NULL)""",
        "CREATE INDEX trace_by_phone ON trace (serial, id)",
        """CREATE TABLE views (
            serial TEXT PRIMARY KEY, screen TEXT NOT NULL, refs TEXT NOT NULL, next_ref INTEGER NOT NULL,
            at REAL NOT NULL)""",
        "CREATE TABLE holds (serial TEXT PRIMARY KEY, holder TEXT NOT NULL, pid INTEGER NOT NULL, at REAL NOT NULL)",
        "CREATE TABLE recordings (serial TEXT PRIMARY KEY, name TEXT NOT NULL, after_entry INTEGER NOT NULL)",
        """CREATE TABLE routine_approvals (
            name TEXT NOT NULL, digest TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (name, digest))""",
        """CREATE TABLE runs (
            id TEXT PRIMARY KEY, routine TEXT NOT NULL, version INTEGER NOT NULL, serial TEXT NOT NULL,
            at REAL NOT NULL, params BLOB NOT NULL, result TEXT)""",
        "CREATE INDEX runs_by_routine ON runs (routine)",
        """CREATE TABLE run_steps (
            run TEXT NOT NULL, number INTEGER NOT NULL, call TEXT NOT NULL, verb TEXT NOT NULL, line INTEGER NOT NULL,
            writes INTEGER NOT NULL, results TEXT, answer BLOB, repairs TEXT, PRIMARY KEY (run, number))""",
        """CREATE TRIGGER steps_go_with_their_run AFTER DELETE ON runs
            BEGIN DELETE FROM run_steps WHERE run = old.id; END""",
        """CREATE TABLE consents (
            routine TEXT NOT NULL, digest TEXT NOT NULL, key TEXT NOT NULL, shown TEXT NOT NULL, at REAL NOT NULL,
            PRIMARY KEY (routine, digest, key))""",
        """CREATE TABLE schedules (
            id INTEGER PRIMARY KEY AUTOINCREMENT, routine TEXT NOT NULL, cron TEXT NOT NULL, zone TEXT NOT NULL,
            serial TEXT NOT NULL, params BLOB NOT NULL, heals INTEGER NOT NULL, late_minutes REAL NOT NULL,
            timeout REAL NOT NULL, paused INTEGER NOT NULL, since REAL NOT NULL)""",
        """CREATE TABLE due_times (
            schedule INTEGER NOT NULL, due REAL NOT NULL, claimed REAL NOT NULL, status TEXT, message TEXT,
            run TEXT, request TEXT, PRIMARY KEY (schedule, due))""",
        """CREATE TABLE requests (
            id TEXT PRIMARY KEY, kind TEXT NOT NULL, serial TEXT NOT NULL, subject TEXT NOT NULL,
            binding TEXT NOT NULL, title TEXT NOT NULL, details TEXT NOT NULL, state TEXT NOT NULL,
            created REAL NOT NULL, expires REAL, notified INTEGER NOT NULL DEFAULT 0)""",
        "CREATE INDEX requests_by_subject ON requests (kind, serial, subject)",
        "CREATE TABLE secrets (name TEXT PRIMARY KEY, kind TEXT NOT NULL, apps TEXT NOT NULL, sealed BLOB NOT NULL)",
        """CREATE TABLE codes (
            key TEXT PRIMARY KEY, serial TEXT, sender TEXT NOT NULL, digest TEXT NOT NULL, sealed BLOB NOT NULL,
            received REAL NOT NULL, used REAL)""",
        """CREATE TABLE idempotency (
            key TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, result TEXT NOT NULL, at REAL NOT NULL, writer TEXT)""",
        "CREATE TABLE facts (topic TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (topic, key))",
    ),
    (
        # What was told by a sentence or by a name's prefix becomes a field.
        """UPDATE trace SET decisions = (
            SELECT json_group_array(json_array(
                substr(value, 1, instr(value || ': ', ': ') - 1), substr(value, instr(value || ': ', ': ') + 2)))
            FROM json_each(decisions)) WHERE json_valid(decisions)""",
        "UPDATE trace SET message = replace(message, '. The nearest:', '.')",
        "ALTER TABLE trace ADD COLUMN run_kind TEXT",
        "UPDATE trace SET run_kind = replace(substr(run, 1, instr(run, '-') - 1), 'run', 'routine')",
        "UPDATE trace SET run = substr(run, 5) WHERE run_kind = 'fix'",
        *(
            f"""UPDATE {table} SET {column} = replace(
                {column}, '"message": "{message}"', '"message": "{message}", "passed_over": "{how}"')"""
            for table, column in (("runs", "result"), ("run_steps", "results"))
            for message, how in (("Skipped, and taken as done.", "skipped"), ("Done another way.", "replaced"))
        ),
        "UPDATE facts SET topic = 'passphrase_failures', key = '' WHERE topic = 'passphrase' AND key = 'failures'",
    ),
    (
        "ALTER TABLE routine_approvals ADD COLUMN everywhere INTEGER NOT NULL DEFAULT 1",
        "DELETE FROM secrets WHERE name = ':echoes'",
        "INSERT INTO facts SELECT 'origins_unknown', '', 'true' FROM secrets WHERE kind = 'text' LIMIT 1",
        "ALTER TABLE runs ADD COLUMN origin TEXT NOT NULL DEFAULT '{}'",
    ),
    (
        "ALTER TABLE schedules ADD COLUMN report TEXT NOT NULL DEFAULT 'always'",
        'ALTER TABLE schedules ADD COLUMN "trigger" TEXT',
        "ALTER TABLE due_times ADD COLUMN is_quiet INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE due_times ADD COLUMN source TEXT",
        "ALTER TABLE due_times ADD COLUMN params BLOB",
        """CREATE TABLE seen_events (
            schedule INTEGER NOT NULL, key TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (schedule, key))""",
    ),
    (
        "ALTER TABLE requests ADD COLUMN answer TEXT",
        "ALTER TABLE requests ADD COLUMN answered REAL",
        "UPDATE requests SET answer = 'yes' WHERE state IN ('approved', 'used')",
        "UPDATE requests SET answer = 'no' WHERE state = 'denied'",
        "ALTER TABLE runs ADD COLUMN series TEXT",
        """WITH RECURSIVE
            links(id, earlier) AS (
                SELECT id, CASE WHEN json_valid(result) THEN json_extract(result, '$.run.resumes') END FROM runs),
            chains(id, first) AS (
                SELECT id, id FROM links WHERE earlier IS NULL
                UNION ALL SELECT links.id, first FROM links JOIN chains ON earlier = chains.id)
            UPDATE runs SET series = coalesce((SELECT first FROM chains WHERE chains.id = runs.id), id)""",
        "CREATE INDEX runs_by_series ON runs (series)",
    ),
)
