"""Reads a spreadsheet's CSV as one set of parameters for each row. Values stay text, exactly as they are written."""

import csv
import io
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from phonewright.errors import UsageError
from phonewright.routines import params
from phonewright.textfile import read_text

MOST_ROWS = 1000
_MOST_BYTES = 2 * 2**20
_DELIMITERS = ",;\t|"
_TOTAL = re.compile(r"(grand |sub-?)?totals?|sum|summe|gesamt|totale?|итого|合计|总计|合計|합계", re.I)
_FIGURE = re.compile(r"\W*\d[\d.,' ]*\W*")
#: How a spreadsheet is told to keep leading zeros.
_KEPT_AS_TEXT = re.compile(r'="(.*)"|\'([\d=+@-].*)')

Lines = list[tuple[int, list[str]]]


def read_rows(path: Path, declared: Mapping[str, Any], fixed: Collection[str] = ()) -> list[dict[str, str]]:
    """`declared` has the routine's defaults, and `fixed` the parameters that are given beside the file."""
    if path.is_file() and path.stat().st_size > _MOST_BYTES:
        raise UsageError(f"{path} is larger than the limit of {_MOST_BYTES // 2**20} MiB.", "Split it.")
    return rows_in(read_text(path), str(path), declared, fixed)


def rows_in(text: str, path: str, declared: Mapping[str, Any], fixed: Collection[str] = ()) -> list[dict[str, str]]:
    """`path` names the text in errors."""
    if not declared:
        raise UsageError("This routine takes no parameters, so rows cannot fill it.", "Declare PARAMS in it.")
    lines = _from_the_header(path, text, declared)
    header = lines[0][1]
    columns = _columns(path, header, declared, [name for each in fixed for name in params.named(declared, each)])
    rows = [
        _row(f"Line {number} of {path}", cells, header, columns, declared)
        for number, cells in lines[1:]
        if cells != header
    ]
    if not rows:
        raise UsageError(f"{path} has a header and no rows.")
    return rows


def _from_the_header(path: str, text: str, declared: Collection[str]) -> Lines:
    """The header is the line that names the most parameters, so a title above it and the separator need no guessing."""
    above: Lines = []
    best: Lines = []
    most = 0
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(reader.line_num, _trimmed(cells)) for cells in reader]
        except csv.Error as error:
            raise UsageError(
                f"Line {reader.line_num} of {path} cannot be read: {error}.", "Save it again as CSV."
            ) from None
        lines = [line for line in lines if line[1]]
        for at, (_, cells) in enumerate(lines):
            if (count := len({name for cell in cells for name in params.named(declared, cell)})) > most:
                most = count
                above, best = lines[:at], lines[at:]
    if not best:
        raise UsageError(
            f"No line of {path} names the routine's parameters.", f"Give it a header with: {', '.join(declared)}."
        )
    if stray := next((number for number, cells in above if _is_like_the_rows(cells, best)), None):
        raise UsageError(
            f"Line {stray} of {path} looks like a row, but stands above the header on line {best[0][0]}.",
            "Move the header to the top, or remove that line.",
        )
    return best


def _is_like_the_rows(cells: list[str], table: Lines) -> bool:
    """It has figures in the same columns as they do. Sorting a sheet can leave its header among the rows."""

    def figures(row: list[str]) -> list[int]:
        return [at for at, cell in enumerate(row) if _FIGURE.fullmatch(cell)]

    header = table[0][1]
    if figures(cells):
        return len(cells) <= len(header) and any(figures(row) == figures(cells) for _, row in table[1:])
    return 1 < len(cells) == len(header) and not any(figures(row) for _, row in table[1:])


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _columns(path: str, header: list[str], declared: Mapping[str, Any], fixed: Collection[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for at, cell in enumerate(header):
        for name in params.named(declared, cell):
            if name in columns or name in fixed:
                raise UsageError(
                    f"{name} is given twice: in two columns of {path}, or beside it too.",
                    "Keep one.",
                )
            columns[name] = at
    others = [cell for cell in header if cell and not params.named(declared, cell)]
    # A misspelt column would otherwise leave its default to be used in every row.
    if others and (unset := [name for name in declared if name not in columns and name not in fixed]):
        raise UsageError(
            f"{path} has a column {others[0]!r}, which is no parameter, and none for {', '.join(unset)}.",
            "Rename or remove that column, or give the rest beside the file.",
        )
    return columns


def _row(
    place: str, cells: list[str], header: list[str], columns: Mapping[str, int], declared: Mapping[str, Any]
) -> dict[str, str]:
    if len(cells) > len(header):
        raise UsageError(
            f"{place} has more cells than the header.", 'Put a value that holds the separator in quotes, as "1,50".'
        )
    if _TOTAL.fullmatch(first := next(filter(None, cells)).rstrip(":")):
        raise UsageError(f"{place} begins with {first!r}, so it looks like a sum of the others.", "Remove that line.")
    row = {name: cells[at] if at < len(cells) else "" for name in declared if (at := columns.get(name)) is not None}
    for name, cell in row.items():
        if not cell and declared[name] != "":
            raise UsageError(
                f"{place} has no {name}.", 'Fill it in. Only a parameter whose default is "" may be empty.'
            )
    return {
        name: kept[1] or kept[2] or "" if (kept := _KEPT_AS_TEXT.fullmatch(cell)) else cell
        for name, cell in row.items()
    }
