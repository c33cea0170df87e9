"""Rows as CSV that is safe to open in a spreadsheet."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Mapping, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@")
# An amount such as -12.50 or -$1,204.00. With no letter, bracket or second operator, it can only be a number.
_SIGNED_AMOUNT = re.compile(r"-[$€£¥₹₩]?[0-9]+([.,][0-9]+)*( ?[$€£¥₹₩%])?")
# Where another locale's spreadsheet begins a new cell, whatever the quotes say.
_OTHER_DELIMITERS = re.compile(r"([;\t\r\n])")


def csv_text(rows: Sequence[object]) -> str:
    """Returns the rows as CSV. Dicts get a header of all their keys, and a plain value is a row of one cell.

    Text that a spreadsheet would run as a formula gets an apostrophe before it.
    """
    header = list(dict.fromkeys(key for row in rows if isinstance(row, Mapping) for key in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in [header, *rows] if header else rows:
        if isinstance(row, Mapping):
            row = [row.get(key) for key in header]
        writer.writerow(map(_cell, row if isinstance(row, list | tuple) else [row]))
    return text.getvalue()


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, list | tuple | dict) else str(value)
    # Python before 3.13 does not quote a lone carriage return, which would end the row.
    text = re.sub(r"\r\n?", "\n", text)
    return "".join(map(_as_text, _OTHER_DELIMITERS.split(text)))


def _as_text(text: str) -> str:
    # Spreadsheets skip blanks and quotes before a formula, and some take the full-width signs for the plain ones.
    visible = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c)[0] != "C")
    if visible.lstrip(' "').startswith(_FORMULA_STARTS) and not _SIGNED_AMOUNT.fullmatch(text.strip()):
        return f"'{text}"
    return text
