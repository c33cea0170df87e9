"""The examples in the two manuals run, and print what is shown."""

import re

from support.device_actions import GAME
from test_docs import FENCE, PAGES, follow


def test_the_care_page(cli, sim):
    shown = dict(FENCE.findall(PAGES["docs/care.md"]))["console"].partition("\n")[2]
    assert re.fullmatch(".*".join(map(re.escape, shown.split("...\n"))), cli("care", "scan").out, re.S)
    follow("docs/care.md", cli)
    assert sim.state()["packages"][GAME]["policy"] == 1


def test_the_toolbox_page(cli, sim, tmp_path, monkeypatch):
    (work := tmp_path / "work").mkdir()
    monkeypatch.chdir(work)
    follow("docs/emulator.md", cli)
    assert sorted(path.name for path in work.iterdir()) == ["claimed.png", "going-home.mp4"]
    assert (GAME in sim.state()["packages"], sim.state()["hardware"]["battery_level"]) == (False, 15)
