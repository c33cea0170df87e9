"""`content query` on the text messages, and `dumpsys notification`. As on a phone, neither escapes anything."""

import sqlite3
import time
from contextlib import closing

from phonewright.sim.android.commands.base import Call, Reply, lines
from phonewright.sim.core.phone import Phone
from phonewright.sim.core.state import Notification

_BOXES = {"content://sms": "1", "content://sms/inbox": "type = 1", "content://sms/sent": "type = 2"}
_COLUMNS = ("_id", "thread_id", "address", "date", "date_sent", "read", "type", "subject", "body")
_USAGE = "usage: adb shell content query --uri <URI> [--projection <PROJECTION>] [--where <WHERE>] [--sort <SORT>]"


async def content(call: Call) -> Reply:
    uri = call.option("--uri")
    faults = call.phone.faults
    if call.verb != "query" or not uri:
        return lines(_USAGE)
    if uri not in _BOXES:
        return _failure(uri, "java.lang.IllegalStateException: Could not find provider")
    if faults.fires("sms_denied"):
        return _failure(uri, "java.lang.SecurityException: Permission Denial: requires android.permission.READ_SMS")
    columns = call.option("--projection").split(":") if call.option("--projection") else list(_COLUMNS)
    computed = [column for column in columns if column not in _COLUMNS]
    if computed and faults.fires("no_hex_projection"):
        return _failure(uri, f"java.lang.IllegalArgumentException: Invalid column {computed[0]}")
    where = call.option("--where") or "1"
    order = call.option("--sort") or "date DESC"
    try:
        rows = _select(call.phone, f"SELECT {', '.join(columns)} FROM sms WHERE {_BOXES[uri]} AND ({where})", order)
    except sqlite3.Error as error:
        return _failure(uri, f"android.database.sqlite.SQLiteException: {error}")
    printed = [
        ", ".join(f"{name}={'NULL' if value is None else value}" for name, value in zip(columns, row, strict=False))
        for row in rows
    ]
    return lines(*(f"Row: {number} {row}" for number, row in enumerate(printed))) if rows else lines("No result found.")


def _select(phone: Phone, query: str, order: str) -> list[tuple[object, ...]]:
    """Passes the caller's clauses to SQLite unchanged, as the real provider does."""
    threads = list(dict.fromkeys(sms.address for sms in phone.messages))
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE sms ({', '.join(_COLUMNS)})")
        for number, sms in enumerate(phone.messages, 1):
            thread = threads.index(sms.address) + 1
            date = int(sms.time * 1000)
            box = 2 if sms.outgoing else 1
            row = (number, thread, sms.address, date, date // 1000 * 1000, box, sms.body)
            database.execute("INSERT INTO sms VALUES (?, ?, ?, ?, ?, 0, ?, NULL, ?)", row)
        return database.execute(f"{query} ORDER BY {order}").fetchall()


def _failure(uri: str, exception: str) -> Reply:
    """As on a phone, prints a stack trace and still exits with 0."""
    provider = uri.removeprefix("content://").partition("/")[0]
    frame = "com.android.commands.content.Content$Command.execute(Content.java)"
    return Reply(err=f"Error while accessing provider:{provider}\n{exception}\n\tat {frame}\n")


async def notification(call: Call) -> Reply:
    """`post [-t TITLE] [-S STYLE] TAG TEXT`. One that is posted again under its tag is replaced."""
    phone = call.phone
    words = call.args[1:]
    if call.verb != "post" or phone.build.android < 10:
        return Reply(f"Unknown command: {call.verb}\n", status=255)
    while words[:1] in (["-t"], ["-S"]):
        del words[:2]
    if len(words) < 2:
        return lines("usage: cmd notification post [flags] <tag> <text>")
    posted = Notification("com.android.shell", call.option("-t"), words[1], time.time(), words[0])
    phone.notifications = [*(each for each in phone.notifications if each.tag != posted.tag), posted]
    return lines("posting:", "  Notification(channel=shell_cmd shortcut=null contentView=null vis=PRIVATE)")


def dump_notifications(phone: Phone, *, redact: bool) -> list[str]:
    records = [line for number, note in enumerate(phone.notifications, 1) for line in _record(number, note, redact)]
    return [
        "Current Notification Manager state:",
        *(["  Notification List:", *records, "  "] if records else []),
        "  mUseAttentionLight=false",
        "  mArchive=Archive (0 notifications)",
    ]


def _record(number: int, note: Notification, redact: bool) -> list[str]:
    def string(text: str) -> str:
        return f"String [length={len(text.encode('utf-16-le')) // 2}]" if redact else f"String ({text})"

    key = f"0|{note.package}|{number}|null|10140"
    posted = int(note.time * 1000)
    return [
        f"    NotificationRecord(0x{id(note) & 0xFFFFFFF:08x}: pkg={note.package} user=UserHandle{{0}} id={number} "
        f"tag={note.tag} importance=4 key={key}: Notification(channel=default flags=0x10 vis=PRIVATE))",
        "      uid=10140 userId=0",
        f"      key={key}",
        "      notification=",
        f"            when={posted}",
        f"            tickerText={'...' if redact else f'{note.title}: {note.text}'}",
        "            extras={",
        f"                android.title={string(note.title)}",
        "                android.subText=null",
        f"                android.text={string(note.text)}",
        "                android.showWhen=Boolean (true)",
        "                android.bigText=null",
        "            }",
        "      publicNotification=",
        "            None",
        f"      mCreationTimeMs={posted}",
        f"      mUpdateTimeMs={posted}",
    ]
