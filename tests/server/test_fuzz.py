"""Schemathesis drives every operation that the OpenAPI describes."""

import os
import re
from functools import partial

import pytest
import schemathesis
from hypothesis import given, settings
from support.server import bearer, in_this_process

pytestmark = pytest.mark.outside

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "4"))
#: Longer ones are valid, and only slow.
WAITS = {"timeout": 0, "seconds": 0.05, "max_scrolls": 1}


@pytest.fixture
def impatient(sim, monkeypatch):
    for name in ("SETTLE_TIMEOUT", "FIND_TIMEOUT", "BUSY_TIMEOUT"):
        monkeypatch.setenv(f"PHONEWRIGHT_{name}", "0")
    monkeypatch.setenv("PHONEWRIGHT_REQUESTS_PER_MINUTE", "1000000")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with in_this_process() as server:
        yield server


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_no_request_gets_a_server_error(impatient, mode):
    headers, statuses = bearer(impatient.token("agent")), set()
    described = impatient.agent.get("/openapi.json").json()
    schema = schemathesis.openapi.from_dict(described)
    schema.validate()

    def send(case, takes):
        # A made-up phone or session would turn nearly every call away before its tool.
        for place in (each for each in (case.query, case.body) if isinstance(each, dict)):
            place.pop("device", None), place.pop("session", None)
        if isinstance(case.body, dict):
            case.body |= {name: WAITS[name] for name in takes if not isinstance(case.body.get(name), str | list | dict)}
        elif takes and not isinstance(case.body, str | list | int | float):
            case.body, case.media_type = {name: WAITS[name] for name in takes}, "application/json"
        answer = case.call(base_url=impatient.url, headers=headers)
        case.validate_response(answer, checks=[schemathesis.checks.not_a_server_error])
        assert b"failed inside" not in answer.content
        statuses.add(answer.status_code)
        if case.path == "/v1/pick" and answer.status_code == 200:
            # With a key that was used before, it is a session that has ended.
            impatient.call("release", session=re.search(r"s[0-9a-f]{24}", answer.text)[0])

    for operation in (each.ok() for each in schema.get_all_operations()):
        body = described["paths"][operation.path][operation.method].get("requestBody")
        takes = WAITS.keys() & body["content"]["application/json"]["schema"]["properties"] if body else ()
        if operation.path != "/v1/narrow":
            fuzz(operation.as_strategy(generation_mode=mode), partial(send, takes=takes))
    # Last, since nothing undoes it.
    fuzz(schema["/v1/narrow"]["post"].as_strategy(generation_mode=mode), partial(send, takes=()))
    assert {200, 400} <= statuses


def fuzz(cases, send):
    @settings(max_examples=EXAMPLES)
    @given(cases)
    def holds(case):
        send(case)

    holds()
