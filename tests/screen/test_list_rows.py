"""Which list is the main one on real screens, and how its texts fall into rows. The rows are model-labelled."""

import pytest

from phonewright.screen.dumps import read_dump
from phonewright.screen.lists.finding import main_list
from phonewright.screen.lists.joining import Overlap
from phonewright.screen.lists.rows import page_of


def page_in(file):
    screen = read_dump(file.read_bytes())
    index = main_list(screen)
    return None if index is None else page_of(screen, index)


@pytest.mark.parametrize(
    ("file", "count", "place", "row"),
    [
        ("com.android.settings/01.xml", 6, 4, ["Battery", "100%"]),
        ("com.android.settings/14.xml", 11, 0, ["SECURITY STATUS"]),
        ("com.application.zomato/01.xml", 10, 3, ["Platform fee", "₹6"]),
        ("com.autotask.app/07.xml", 3, 1, ["smoke", "设置", "单次 · 13:08"]),
        ("com.google.android.apps.nexuslauncher/01.xml", 19, 1, ["Camera"]),
        ("com.simplemobiletools.calculator/01.xml", 5, 0, ["Theme", "Light"]),
        ("cn.ticktick.task/08.xml", 5, 2, ["Inbox"]),
        ("com.iml1s.termux_flutter_ide/04.xml", 9, 4, ["flutter"]),
        ("com.buccancs/03.xml", 4, 1, ["Phone Microphone", "Microphone", "Disconnected", "Connect"]),
    ],
)
def test_a_real_list_falls_into_the_rows_that_a_person_sees(data, file, count, place, row):
    rows = page_in(data / "screens" / file).rows
    assert (len(rows), rows[place].texts) == (count, row)


def test_on_every_real_screen_a_text_is_in_one_row_and_a_page_has_not_moved_from_itself(data):
    pages = [page for file in sorted(data.glob("screens/*/*.xml")) if (page := page_in(file)) and page.rows]
    assert len(pages) > 150
    for page in pages:
        assert len(set(map(id, page.cells))) == len(page.cells) and page.loading_at is None
        assert Overlap(page, page).shift(0, 0) in (0, None)
