"""Keyed calls of tools that are not actions."""

from support.device_actions import dispatcher

from phonewright.config import load_settings
from phonewright.errors import StoreError
from phonewright.gate import Home
from phonewright.store.sealed import ResultTable


def test_work_that_was_done_is_done_though_its_result_cannot_be_stored(monkeypatch):
    def full_disk(*_args, **_kwargs):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(ResultTable, "put", full_disk)
    with Home(load_settings()) as home:
        result = dispatcher(home).call("narrow", {"max_actions": 3, "idempotency_key": "once"})
    assert result.status == "done"
    assert "The disk is full." in result.notes[-1]
