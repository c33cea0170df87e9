"""Keyed calls of tools that are not actions, and the words of a refusal."""

from support.device_actions import dispatcher

from phonewright.config import load_settings
from phonewright.errors import StoreError
from phonewright.gate import Home
from phonewright.store.sealed import ResultTable
from phonewright.tools.reply import as_text


def test_work_that_was_done_is_done_though_its_result_cannot_be_stored(monkeypatch):
    def full_disk(*_args, **_kwargs):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(ResultTable, "put", full_disk)
    with Home(load_settings()) as home:
        result = dispatcher(home).call("narrow", {"max_actions": 3, "idempotency_key": "once"})
    assert result.status == "done"
    assert "The disk is full." in result.notes[-1]


def test_a_refusal_for_settings_says_that_the_owner_can_lift_it_unless_they_blocked_it(agent, policy, sim):
    said = as_text(agent.call("phone_open_app", {"app": "com.android.settings"}))
    assert said.startswith("refused") and "ask the owner, who can lift this" in said and "phonewright" not in said
    policy('blocked_apps = ["com.android.*"]')
    assert "The owner has blocked" in agent.call("phone_open_app", {"app": "com.android.settings"}).message
    assert sim.inputs() == []
