import csv
import io

import pytest

from phonewright.cli.csv_output import csv_text


def read_back(rows, delimiter=","):
    return list(csv.reader(io.StringIO(csv_text(rows)), delimiter=delimiter))


def test_lists_are_rows_and_come_back_as_they_were():
    rows = [["Café, Paris", 'the "Lion"', "007"], ["two\nlines"], ["-$12.50", "-1,204.00", "-3,50 €"]]
    assert read_back(rows) == rows


def test_dicts_get_a_header_of_all_their_keys():
    assert csv_text([{"a": 1, "b": None}, {"c": [1, "é"], "a": -2.5}]) == 'a,b,c\n1,,\n-2.5,,"[1, ""é""]"\n'


def test_plain_values_are_rows_of_one_cell_and_no_rows_are_no_text():
    assert csv_text(["Ann", 3]) == "Ann\n3\n"
    assert csv_text([]) == ""


@pytest.mark.parametrize(
    "text",
    [
        "=1+1",
        "+1 555 0100",
        "@SUM(A1)",
        "-2+3+cmd|' /C calc'!A0",
        " =A1",
        "＝A1",
        "\u200b=A1",
        "-A1",
        "-1-1",
        "+15550100",
    ],
)
def test_what_a_spreadsheet_would_work_out_stays_text(text):
    assert read_back([{text: text}]) == [[f"'{text}"], [f"'{text}"]]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("text", ["a;=A1", "a\t=A1", "\t=A1", "\r=A1", "a\n=A1", 'a;"=A1', 'a",=A1'])
def test_no_formula_begins_a_cell_whichever_delimiter_is_assumed(text, delimiter):
    assert not [cell for row in read_back([["x", text]], delimiter) for cell in row if cell.startswith("=")]
