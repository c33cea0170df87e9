"""The built-in agent's finish on TiddlyWiki, with a scripted model, judged by the wiki's own notes."""

import pytest
from live_apps.catalogue import CHORES
from live_apps.chores import TAUGHT
from support import need
from support.fake_model import calls, finishes, scripted

pytestmark = pytest.mark.live


def test_a_note_is_done_once_it_is_saved_and_not_while_it_is_only_typed(web, cli, policy, monkeypatch):
    chore = CHORES["wiki-new-note"]
    wiki = chore.app
    need(wiki.release.is_installed, "its app is not installed; run `python benchmarks/live.py --install wiki-new-note`")
    wiki.prepare(web, wiki.release, chore, TAUGHT)
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(web.port))
    for name in ("SETTLE", "FIND"):
        monkeypatch.delenv(f"PHONEWRIGHT_{name}_TIMEOUT")
    policy(f'allowed_apps = ["{wiki.package}"]')
    steps = [
        {"action": "open_app", "app": wiki.package},
        {"action": "tap", "selector": {"text": "new tiddler"}},
        {"action": "type_text", "text": "Gift ideas"},
        {"action": "type_text", "text": "A teapot", "selector": {"label": "Type the text for this tiddler"}},
    ]
    finish = finishes(evidence="A teapot")
    with scripted(None) as model:
        model.will(calls("phone_batch", steps=steps), finish, calls("phone_tap", text="ok"), finish)
        result = cli("do", "make a note of gift ideas", "--base-url", model.url, "--model", "m", "--json").json
    assert "only what was typed into a field" in model.told(2)
    assert (result["status"], wiki.state(web)["Gift ideas/text"]) == ("done", "A teapot"), result["message"]
    assert 'tap("ok")' in result["task"]["draft"]["code"]
