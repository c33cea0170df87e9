"""Reads the latest text messages and the notifications in one round trip."""

import hashlib
import secrets

from phonewright.devices.android.adb.shell import Shell, line
from phonewright.devices.android.parse import messages
from phonewright.devices.protocol import Message
from phonewright.errors import DeviceError

_MOST_SMS = 50
# The phone's shell counts in 32 bits, so the milliseconds are added as text.
_LAST_DAY = 'recent="date>$(($(date +%s) - 86400))000"'
_NOTIFICATION_OUTLINE = "dumpsys notification | " + line(
    "grep", "-E", r"^ +(NotificationRecord\(|(android\.(title|text|bigText)|when|mUpdateTimeMs|publicNotification)=)"
)
# Whole blocks of extras, since a text can run over several lines. No text can hide a line that the first two keep.
_NOTIFICATIONS = "dumpsys notification --noredact | " + line(
    *("sed", "-n"),
    *("-e", "/^  *NotificationRecord(/{p;d;}"),
    *("-e", r"/^  *android\./{p;d;}"),
    *("-e", "/^  *extras=[{]$/,/^       *[}]$/p"),
)


def read_messages(shell: Shell) -> list[Message]:
    """Read messages, newest first. A text that is also a notification is there twice, under two keys."""
    divider = secrets.token_hex(8)
    sms_divider = secrets.token_hex(8)
    script = f"; echo {divider}; ".join([_sms_script(sms_divider), _NOTIFICATION_OUTLINE, _NOTIFICATIONS, "date +%s"])
    parts = shell.script(script).stdout.decode(errors="replace").split(f"{divider}\n")
    if len(parts) != 4 or not parts[3].strip().isdecimal():
        raise DeviceError("The phone did not finish listing its messages.", "Try again.")
    rows, outline, notifications, clock = parts
    rows, is_plain, plain_rows = rows.partition(f"{sms_divider}\n")
    texts = messages.parse_plain_sms(plain_rows, rows) if is_plain else messages.parse_hex_sms(rows)
    now_ms = int(clock) * 1000
    notes = messages.parse_notifications(notifications, outline)
    dated = [*map(_from_sms, texts[:_MOST_SMS]), *map(_from_notification, notes)]
    return [
        Message(key, sender, text, max(0, now_ms - time_ms) / 1000, app)
        for time_ms, key, sender, text, app in sorted(dated, key=lambda message: -message[0])
        if (text or app) and time_ms
    ]


def why_texts_are_refused(shell: Shell) -> str:
    """A sentence, or an empty string where the shell may read text messages."""
    said = shell.run("content", "query", "--uri", "content://sms/inbox", "--projection", "_id", "--where", "0").text
    if "Error while accessing provider" not in said and "Permission Denial" not in said:
        return ""
    return "This phone does not let adb read its text messages, so a code is seen only while a notification shows it."


def _sms_script(divider: str) -> str:
    # A refusal still exits with 0, so grep is what tells whether a query worked.

    def query(columns: str) -> str:
        # By id, so that a message which arrives between two queries comes before every row of the first.
        words = ("content", "query", "--uri", "content://sms/inbox", "--projection", columns, "--sort", "_id DESC")
        return f'{line(*words)} --where "$recent"'

    columns = "_id:date:address"
    plain = f"{query(columns)} | grep '^Row: ' && echo {divider} && {query(f'{columns}:body')}"
    return f"{_LAST_DAY}; {query(f'{columns}:hex(body)')} | grep -E '^(Row: |No result)' || {{ {plain}; }}"


def _from_sms(sms: messages.Sms) -> tuple[int, str, str, str, str]:
    # Android gives a deleted message's id to the next one.
    return sms.date_ms, f"sms:{sms.id}:{sms.date_ms}", sms.address, sms.body, ""


def _from_notification(note: messages.Notification) -> tuple[int, str, str, str, str]:
    short = note.text or ""
    long = note.big_text or ""
    text = long if short.rstrip(".…") in long else f"{short}\n{long}".strip()
    # An app reuses one key for a whole conversation, so the words are part of ours.
    digest = hashlib.sha256(repr((note.key, note.when_ms, note.title, text)).encode()).hexdigest()[:16]
    # The earlier time: posting an old message again must not make its code look new.
    time_ms = min(filter(None, (note.when_ms, note.updated_ms)), default=0)
    return time_ms, f"notification:{digest}", note.title or note.package, text, note.package
