import pytest

from phonewright.errors import UsageError
from phonewright.routines.rows_file import read_rows

DECLARED = {"paid_to": None, "amount": "10", "note": ""}
ROWS = [{"paid_to": "007", "amount": "1,50", "note": ""}, {"paid_to": "Zoë; B", "amount": "2", "note": "a"}]


def read(tmp_path, text, fixed=()):
    (tmp_path / "rows.csv").write_bytes(text.encode())
    return read_rows(tmp_path / "rows.csv", DECLARED, fixed)


@pytest.mark.parametrize(
    "text",
    [
        'paid_to,amount,note\n007,"1,50",\nZoë; B,2,a',
        '\ufeffPaid To;AMOUNT;Note\r\n007;1,50\r\n;;\r\n\r\n"Zoë; B";2;a\r\n',
        'sep=;\npaid-to;amount;note;\n="007";1,50;;\n"Zoë; B";2;a;\n',
        "Payments for May\n\n\tnote\tamount\tpaid_to\tchecked by\n\t\t1,50\t007\tme\n\ta\t2\tZoë; B\tme\n",
        'paid_to, amount, note\r 007 , "1,50",\rpaid_to, amount, note\rZoë; B, 2, a\r',
    ],
)
def test_a_file_as_a_spreadsheet_saves_it_gives_its_values_as_written(tmp_path, text):
    assert read(tmp_path, text) == ROWS


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("paid_to,amount\nAnn,1,50\n", "Line 2 .* more cells"),
        ("paid_to,amuont,note\nAnn,5,\n", "'amuont', which is no parameter, and none for amount"),
        ("paid_to,amount\nAnn,5\n\nBo,\n", "Line 4 .* has no amount"),
        ("paid_to,amount,Amount\nAnn,5,6\n", "amount is given twice"),
        ("paid_to,amount\nAnn,5\nTotal,5\n", "looks like a sum"),
        ("Ann,5\n", "names the routine's parameters"),
        ("paid_to,amount\n", "no rows"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, text, said):
    with pytest.raises(UsageError, match=said):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("above", "below", "is_a_row"),
    [
        ("Ann,5", "Sam,7", True),
        ('Ann,"$1,200.00"', "Sam,7", True),
        ("Ann,five", "Sam,seven", True),
        ("Payments,May 2030", "Sam,7", False),
        ("Exported,2030-05-01", "Sam,7", False),
        ("2030", "Sam,7", False),
    ],
)
def test_a_row_above_the_header_is_not_taken_for_a_title(tmp_path, above, below, is_a_row):
    text = f"{above}\npaid_to,amount\n{below}\n"
    if is_a_row:
        with pytest.raises(UsageError, match=r"Line 1 .* above the header on line 2"):
            read(tmp_path, text)
    else:
        assert read(tmp_path, text) == [{"paid_to": "Sam", "amount": "7"}]
