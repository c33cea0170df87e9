"""`read_list` on lists with the habits of real ones, judged by the rows that the list was made of."""

import random

import pytest
from support.list_phone import ListPhone

from phonewright.errors import ListInDoubt


def payments(count, first=0):
    return [[f"Payee {n % 7}", "Food", f"-{n}.00"] for n in range(first, first + count)]


def by_day(count, each=4):
    return [row for n in range(0, count, each) for row in [[f"Day {n}"], *payments(each, n)]]


FARE = ["Metro", "Travel", "-2.75"]


def read(device, **more):
    with device.connect() as phone:
        return phone.batch([{"action": "read_list", **more}]).steps[0]


def rows_of(device):
    result = read(device)
    assert result.status == "done" and not result.cut_short, result
    return result.value


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr("phonewright.actions.lists.POLL_SECONDS", 0.005)
    monkeypatch.setenv("PHONEWRIGHT_SETTLE_TIMEOUT", "0.01")


def test_a_page_costs_one_stroke_and_one_read():
    device = ListPhone(payments(100))
    assert rows_of(device) == device.rows
    assert device.reads == len(device.inputs) + 1 <= 22


def test_a_list_that_fits_is_not_touched():
    device = ListPhone(payments(5))
    assert rows_of(device) == device.rows and device.inputs == []
    assert rows_of(ListPhone([])) == []


@pytest.mark.parametrize("offset", [1, 60, 170, 2345, 99_999])
def test_a_list_is_read_from_its_top_wherever_it_was_left(offset):
    assert rows_of(ListPhone(by_day(40), offset=offset, sticky=True)) == by_day(40)


@pytest.mark.parametrize("rows", [[FARE] * 25, [*payments(9), *[FARE] * 30, *payments(3)], payments(2) * 20])
@pytest.mark.parametrize("offset", [0, 700])
def test_rows_that_are_alike_are_all_kept(rows, offset):
    assert rows_of(ListPhone(rows, offset=offset)) == rows


def test_a_row_that_is_taller_than_what_two_pages_share_is_completed():
    rows = payments(9)
    assert rows_of(ListPhone(rows, heights=[170, 1500, 170, 1400, 1300, 170, 900, 170, 1500])) == rows


@pytest.mark.parametrize("travel", [0.3, 1.5, 2.5, 4])
def test_a_fling_may_fall_short_or_pass_whole_pages(travel):
    assert rows_of(ListPhone(payments(70), travel=lambda _: travel)) == payments(70)


def test_a_stroke_that_is_lost_is_not_the_end():
    assert rows_of(ListPhone(payments(60), travel=lambda phone: len(phone.inputs) % 3 > 0)) == payments(60)


@pytest.mark.parametrize(("spinner", "reads"), [(True, 6), (False, 1)])
def test_rows_that_load_at_the_end_are_waited_for(spinner, reads):
    assert rows_of(ListPhone(payments(70), batch=20, spinner=spinner, loading_reads=reads)) == payments(70)


@pytest.mark.parametrize("jump", [1700, 5000])
def test_a_list_that_jumps_back_on_the_way_gives_no_row_twice(jump):
    def jump_once(phone):
        phone.offset = max(0, phone.offset - jump * (phone.reads == 8))

    assert rows_of(ListPhone(by_day(60), on_read=jump_once, sticky=True)) == by_day(60)


def test_a_list_that_always_jumps_back_is_given_up():
    def jump(phone):
        phone.offset *= phone.offset < 4000

    assert isinstance(read(ListPhone(by_day(60), on_read=jump)).error, ListInDoubt)


def test_a_lost_stroke_is_not_the_top():
    assert rows_of(ListPhone(payments(30), offset=1700, travel=lambda phone: len(phone.inputs) > 1)) == payments(30)


def test_a_list_that_will_not_move_is_not_passed_off_as_whole():
    assert isinstance(read(ListPhone(payments(30), travel=lambda _: 0)).error, ListInDoubt)


def test_what_is_fixed_over_a_web_page_is_no_row():
    assert rows_of(ListPhone(by_day(40), web=True, sticky=True)) == by_day(40)


def test_a_text_that_ticks_does_not_lose_the_place():
    def tick(phone):
        for number, row in enumerate(phone.rows):
            row[1] = f"{number + phone.reads} s ago"

    rows = [[f"Message {n}", "", f"#{n}"] for n in range(50)]
    assert [row[::2] for row in rows_of(ListPhone(rows, on_read=tick))] == [row[::2] for row in rows]


def test_the_limit_cuts_it_short_and_says_so():
    result = read(device := ListPhone(payments(500)), limit=20)
    assert (result.status, result.value, result.to_json()["cut_short"]) == ("done", payments(20), True)
    assert "cut short" in result.message and len(device.inputs) < 5
    assert not read(ListPhone(payments(20)), limit=20).cut_short
    with ListPhone(payments(30)).connect() as phone, pytest.warns(UserWarning, match="past the limit of 3"):
        assert phone.read_list(limit=3) == payments(3)


def test_a_button_for_more_is_not_tapped_and_the_result_says_so():
    result = read(ListPhone([*payments(20), ["Load more"]]))
    assert result.cut_short and "Load more" in result.message


def test_a_list_that_never_finishes_loading_is_not_passed_off_as_whole():
    result = read(ListPhone(payments(70), batch=20, loading_reads=10**6))
    assert isinstance(result.error, ListInDoubt) and result.value == payments(19)


def test_a_list_that_is_replaced_on_the_way_is_an_error_with_the_rows_that_are_sure():
    def replace(phone):
        if phone.reads == 5:
            phone.rows = [[f"Other {n}", "Gifts", f"{n}"] for n in range(80)]

    result = read(ListPhone(payments(80), on_read=replace))
    assert isinstance(result.error, ListInDoubt) and result.value == payments(len(result.value)) != []


def mixed(seed):
    chance = random.Random(seed)
    rows, heights = [], []
    is_even = chance.random() < 0.5
    while len(rows) < 40:
        heading = [[f"Day {len(rows)}"]] * (chance.random() < 0.6)
        run = chance.choice([payments(chance.randint(1, 9), len(rows)), [FARE] * chance.choice([2, 3, 7, 14])])
        rows += heading + run
        height = 170 if is_even else chance.randint(150, 420)
        heights += [90] * len(heading) + [height if is_even or row is FARE else chance.randint(150, 600) for row in run]
    gain = chance.choice([1, 1, 0.5, 1.15])
    return ListPhone(
        rows,
        heights,
        offset=chance.choice([0, chance.randint(0, 6000)]),
        travel=lambda _: gain * chance.uniform(0.8, 1),
        sticky=chance.random() < 0.5,
        web=chance.random() < 0.3,
        batch=chance.choice([0, 0, 25]),
    )


@pytest.mark.parametrize("seed", [*range(4), 1079, 3061])
def test_any_mixture_of_these_is_read_rightly(seed):
    device = mixed(seed)
    assert rows_of(device) == device.rows
