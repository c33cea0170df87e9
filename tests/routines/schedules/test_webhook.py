"""Routines that start on a webhook."""

import time

import pytest
from support.cli import do, install
from support.schedules import QUICK, quick_runs
from support.server import bearer

CODE = f'PARAMS = {{"item": None, "count": 1, "payee": "Ann"}}\n{QUICK}PARAMS\n'


@pytest.fixture
def added(cli, server):
    install(cli, CODE)
    return do(cli, "schedule add task --on webhook --field item --field count --limit 2 --json").json


@pytest.fixture
def post(server, added):
    def send(body, token=added["token"], url=added["url"], **headers):
        return server.client(bearer(token) | headers).post(url, json=body)

    return send


def test_only_the_named_fields_fill_parameters_and_a_repeat_runs_once(post, tick, sim):
    body = {"item": "Your code is 482913", "count": "2", "payee": "Mallory"}
    assert [post(body, **{"Idempotency-Key": "a"}).status_code for _ in range(3)] == [202] * 3
    [outcome] = tick(time.time())
    assert outcome.result.value == {"item": "Your code is [one-time code]", "count": 2, "payee": "Ann"}
    assert (post(body, **{"Idempotency-Key": "a"}).status_code, tick(time.time()), quick_runs(sim)) == (202, [], 1)
    assert post(body | {"count": "3"}, **{"Idempotency-Key": "a"}).status_code == 422


def test_only_its_own_token_opens_it(post, added, cli, server, tick, home):
    do(cli, "schedule add task --on text -p item=tea", "schedule add task --at 08:00 -p item=tea")
    other = do(cli, "schedule add task --on webhook -p item=tea --json").json["token"]
    tokens = ["x", other, server.token("agent"), server.token("operator")]
    assert {post({"item": "tea"}, token).status_code for token in tokens} == {403}
    assert {server.client().post(f"/webhooks/schedules/{number}").status_code for number in (1, 2, 3, 9)} == {403}
    stored = b"".join(file.read_bytes() for file in home.glob("phonewright.db*"))
    assert added["token"] not in do(cli, "schedule list --json").out + stored.decode("latin-1")
    fresh = do(cli, "schedule edit 1 --new-token --json").json["token"]
    assert (post({"item": "tea"}).status_code, tick(time.time())) == (403, [])
    assert post({"item": "tea"}, fresh).status_code == 202


def test_a_token_does_not_follow_its_trigger_to_another_phone(post, cli, in_person):
    assert do(cli, "schedule edit 1 -d R5CT1234 --json").json["token"]
    assert post({"item": "tea"}).status_code == 403


def test_a_bad_body_a_pause_and_the_limit_are_answered_and_start_nothing(post, cli, tick, sim):
    for body in ([], {}, {"item": "tea", "count": "lots"}, {"item": "x" * 30_000}):
        assert post(body).status_code == 400
    do(cli, "schedule pause 1")
    assert "paused" in post({"item": "tea"}).json()["message"]
    do(cli, "schedule resume 1")
    answers = [post({"item": "tea"}) for _ in range(3)]
    assert [each.status_code for each in answers] == [202, 202, 429]
    assert int(answers[-1].headers["Retry-After"]) > 3000
    assert (len(tick(time.time())), quick_runs(sim)) == (2, 2)
