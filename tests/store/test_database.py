"""The store's versions, what it says when it cannot be used, and its transactions."""

import os
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from phonewright.errors import SecretError, StoreError
from phonewright.store.cipher import Cipher
from phonewright.store.schema import MIGRATIONS
from phonewright.store.state import Store


@pytest.fixture
def store(home):
    with closing(Store(home)) as opened:
        yield opened


@pytest.fixture
def database(home):
    """The file of a store that holds one fact, and that nobody has open."""
    with closing(Store(home)) as store:
        store.identity.set("email", "owner@example.com")
    return home / "phonewright.db"


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def add_migration(monkeypatch, *statements):
    monkeypatch.setattr("phonewright.store.database.MIGRATIONS", (*MIGRATIONS, statements))


def test_callers_that_start_together_make_one_store_and_one_key(home):
    def start(_):
        with closing(Store(home)) as store:
            return store.row("PRAGMA user_version")[0], Cipher(store).digest("same")

    with ThreadPoolExecutor(8) as pool:
        [(version, _)] = set(pool.map(start, range(8)))
    assert version == len(MIGRATIONS)


def test_an_older_store_is_brought_up_to_date_and_keeps_what_it_held(database, home, monkeypatch):
    add_migration(monkeypatch, "CREATE TABLE later (thing)")
    with closing(Store(home)) as store:
        assert (store.rows("SELECT * FROM later"), store.identity.get("email")) == ([], "owner@example.com")


def test_a_migration_that_fails_halfway_changes_nothing(database, home, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        add_migration(patch, "DELETE FROM facts", "NOT SQL")
        Store(home)
    with closing(Store(home)) as store:
        assert store.identity.get("email") == "owner@example.com"


def test_a_newer_store_is_refused_and_left_as_it_is(database, cli, sim):
    run_sql(database, "PRAGMA user_version = 99")
    before = database.read_bytes()
    ran = cli("key", "home", "--json")
    assert (ran.code, ran.json["error"]["code"], sim.inputs(), database.read_bytes()) == (1, "store", [], before)
    assert "newer Phonewright" in ran.json["message"]
    assert "Upgrade" in ran.json["error"]["remedy"]


def test_a_process_that_outlasts_an_upgrade_sends_nothing_more(phone, sim, home):
    assert phone.key("volume_up").status == "done"
    run_sql(home / "phonewright.db", "PRAGMA user_version = 99")
    result = phone.key("volume_up")
    assert (result.status, result.error.code, len(sim.inputs())) == ("failed", "store", 1)


DAMAGE = {
    "not a database": lambda path: path.write_bytes(b"Dear diary\n" * 500),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:5000]),
    "overwritten": lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff")),
    "a table gone": lambda path: run_sql(path, "DROP TABLE facts"),
    "no version": lambda path: run_sql(path, "PRAGMA user_version = 0"),
    "a version below zero": lambda path: run_sql(path, "PRAGMA user_version = -1"),
    "a garbled value": lambda path: run_sql(path, "INSERT INTO facts VALUES ('takeover', 'sim', '{')"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_store_stops_all_action_and_is_explained(database, cli, sim, kind):
    DAMAGE[kind](database)
    ran = cli("key", "home")
    assert (ran.code, sim.inputs()) == (1, [])
    assert f"{database} is damaged" in ran.err
    assert "Restore it from a backup" in ran.err


def test_a_damaged_store_is_not_written_over_and_the_remedy_works(database, cli, sim):
    DAMAGE["not a database"](database)
    assert cli("key", "volume_up").code == 1
    assert database.rename(database.with_name("aside")).read_bytes() == b"Dear diary\n" * 500
    assert cli("key", "volume_up").code == 0


def test_a_home_that_is_a_file_is_explained(home, cli):
    home.write_text("mine")
    ran = cli("approvals")
    assert (ran.code, "PHONEWRIGHT_HOME" in ran.err, home.read_text()) == (1, True, "mine")


def test_a_store_that_another_program_keeps_locked_is_explained(database, home, monkeypatch):
    monkeypatch.setattr("phonewright.store.database._LOCK_WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(database)) as other, closing(Store(home)) as store:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match="Another process has kept"):
            store.pauses.set("key", 1)
        other.rollback()
        store.pauses.set("key", 1)


def test_a_transaction_that_raises_is_undone_with_those_inside_it(store):
    with pytest.raises(KeyboardInterrupt), store.transaction():
        with store.transaction():
            store.pauses.set("inner", 1)
        raise KeyboardInterrupt
    assert store.pauses.all() == {}


def test_transactions_on_several_connections_lose_no_update(store, home):
    def count(_):
        with closing(Store(home)) as own:
            for _ in range(20):
                with own.transaction():
                    own.pauses.set("", (own.pauses.get() or 0) + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(4)))
    assert store.pauses.get() == 80


def test_about_to_send_is_synced_to_the_disk_before_the_input(phone, sim, monkeypatch):
    change, commits = Store.change, []

    def watch(store, sql, *values):
        if sql == "COMMIT" and store.row("SELECT 1 FROM trace WHERE touched"):
            commits.append((store.row("PRAGMA synchronous")[0], len(sim.inputs())))
        return change(store, sql, *values)

    monkeypatch.setattr(Store, "change", watch)
    assert phone.key("volume_up").status == "done"
    full_sync = 2
    assert commits[0] == (full_sync, 0)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no mode bits")
def test_other_users_can_read_nothing_even_in_a_home_that_is_open_to_them(phone, home):
    home.chmod(0o755)
    assert phone.screenshot().status == phone.key("volume_up", idempotency_key="k").status == "done"
    private = [*home.glob("phonewright.db*"), home / "secret.key", home / "screenshots"]
    assert [path for path in private if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_what_is_sealed_opens_only_with_this_homes_key(store, tmp_path):
    sealed = Cipher(store).seal("tulip-5831")
    assert (b"tulip" in sealed, Cipher(store).unseal(sealed)) == (False, "tulip-5831")
    with closing(Store(tmp_path / "other")) as other:
        assert Cipher(other).digest("1234") != Cipher(store).digest("1234")
        with pytest.raises(SecretError, match="cannot be decrypted"):
            Cipher(other).unseal(sealed)


def test_a_damaged_key_is_explained_and_not_replaced(store, home):
    (home / "secret.key").write_bytes(b"short")
    with pytest.raises(SecretError, match=r"secret\.key is damaged"):
        Cipher(store).seal("anything")
    assert (home / "secret.key").read_bytes() == b"short"


@pytest.mark.parametrize("left", [b"", b"\n"])
def test_an_emptied_store_is_not_taken_for_a_new_one(database, cli, left):
    database.write_bytes(left)
    assert cli("approvals", "--json").json["error"]["code"] == "store"
    assert database.read_bytes() == left
    database.unlink()
    assert cli("approvals").code == 0


def test_doctor_finds_damage_in_a_table_that_it_does_not_use(database, cli):
    with closing(sqlite3.connect(database)) as connection:
        [(page,)] = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'schedules'")
        [(size,)] = connection.execute("PRAGMA page_size")
    with database.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert [each["level"] for each in cli("doctor", "--json").json["findings"]] == ["problem"]
