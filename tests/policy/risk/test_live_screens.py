"""Screens of live apps, through the gate, on a phone that was written apart from the simulator."""

import pytest

import phonewright
from phonewright.screen.geometry import Box


@pytest.fixture
def tools(data, monkeypatch):
    monkeypatch.syspath_prepend(data.parent / "tools")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    import playback_phone

    return playback_phone


@pytest.fixture
def play(data, tools, monkeypatch):
    """Shows a dump, given as XML or by name, and returns the phone and a session on it."""
    opened = []

    def show(dump):
        device = tools.Phone([dump if "<" in dump else (data / "live" / f"{dump}.xml").read_text("utf-8")])
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(device.port))
        opened.append((device, phonewright.connect(check=False)))
        return opened[-1]

    yield show
    for device, phone in opened:
        phone.close()
        device.loop.call_soon_threadsafe(device.server.close)


@pytest.mark.parametrize(
    ("dump", "arrow", "attach", "draft"),
    [
        ("sms-send-unasked", (994, 2303), (86, 2303), "马上到"),
        ("sms-send-asked-by-luck", (974, 1343), (106, 1343), "收到"),
    ],
)
def test_the_arrow_beside_a_written_message_asks_because_it_sends(play, dump, arrow, attach, draft):
    device, phone = play(dump)
    waiting = phone.tap(at=arrow)
    assert (waiting.status, device.taps) == ("pending", [])
    assert f'it may send "{draft}"' in waiting.message
    phone.tap(at=attach)
    assert device.taps == [attach]


@pytest.mark.parametrize(("title", "asks"), [("14 selected", True), ("已选择 14 项", True), ("Photos", False)])
def test_a_wordless_icon_under_a_selection_asks(play, tools, title, asks):
    photos = [tools.node("Button", (left, top, left + 360, top + 360)) for top in (300, 660) for left in (0, 360, 720)]
    icon = tools.node("Button", (900, 2200, 1040, 2340))
    device, phone = play(tools.screen(tools.node("TextView", (200, 120, 700, 220), title), *photos, icon))
    assert (phone.tap(at=(970, 2270)).status == "pending") == asks
    assert device.taps == ([] if asks else [(970, 2270)])
    phone.tap(at=(540, 840))
    assert device.taps[-1] == (540, 840)


@pytest.mark.parametrize(("tile", "box"), [("转账", Box(90, 947, 270, 1110)), ("生活缴费", Box(270, 738, 450, 901))])
def test_a_home_tile_that_leads_to_a_page_is_tapped(play, tile, box):
    device, phone = play("transfer-entry-asks")
    phone.tap(tile)
    assert [box.holds(point) for point in device.taps] == [True]


def test_a_tab_under_a_sum_is_tapped(play, tools):
    said = [
        tools.node("TextView", (40, top, 500, top + 80), text) for top, text in ((300, "To Budget"), (400, "120.00"))
    ]
    names = ("Budget", "Transaction", "Accounts")
    tabs = [tools.node("Button", (at * 360, 2190, at * 360 + 360, 2400), name) for at, name in enumerate(names)]
    device, phone = play(tools.screen(*said, *tabs))
    phone.tap("Transaction")
    assert [Box(360, 2190, 720, 2400).holds(point) for point in device.taps] == [True]
