"""The wire format, against a real server. docs/evidence.md says how to name one."""

import os

import pytest
from support import need

pytestmark = [pytest.mark.model, pytest.mark.timeout(3600)]
URL, NAME = os.environ.get("TEST_MODEL_URL"), os.environ.get("TEST_MODEL")


@pytest.mark.parametrize("dialect", ["autoglm", "tools"])
def test_a_model_too_small_for_the_task_is_heard_and_fails_honestly(sim, task, dialect):
    need(URL and NAME, "TEST_MODEL_URL and TEST_MODEL do not name a model")
    result = task(
        "claim today's reward in the shop", "--base-url", URL, "--model", NAME, "--dialect", dialect, "--max-steps", "3"
    )
    assert (result["status"], result["task"]["model_calls"]) == ("failed", 3), result
    assert "(no answer)" not in result["message"] and "(no usable answer)" not in result["message"]
    assert sim.state()["apps"]["com.example.shop"]["claimed_days"] == []
