"""The wire format, against a real server. docs/evidence.md says how to name one, or the program to start."""

import json
import os
import socket
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from support import need
from support.cli import shop

from phonewright.agent.conversation import Exchange, History, Observation, TakesNoPictures, TooLong
from phonewright.agent.dialects.tools import ToolDialect
from phonewright.agent.endpoint import Endpoint
from phonewright.agent.model import NO_KEY, Model
from phonewright.errors import ModelError
from phonewright.screen import Screen

pytestmark = [pytest.mark.model, pytest.mark.timeout(3600)]
URL, NAME, PROGRAM = (os.environ.get(f"TEST_{name}") for name in ("MODEL_URL", "MODEL", "LLAMA_SERVER"))
KEY = "a-key-for-the-test"
NO_SCREEN = Screen((), (1080, 2400))


@pytest.fixture(scope="module")
def url():
    need(NAME and (URL or PROGRAM), "TEST_MODEL and either TEST_MODEL_URL or TEST_LLAMA_SERVER are not set")
    if URL:
        yield URL
        return
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    template = Path(__file__).with_name("chatml_tools.jinja")
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} --offline --jinja -t 1 -np 1 -c 4096 -n 60 --temp 0"
    with subprocess.Popen([PROGRAM, "-m", NAME, "--chat-template-file", template, *options.split()]) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


@pytest.fixture
def own(url):
    """The server that the test started, whose key, context and lack of vision are known."""
    if URL:
        pytest.skip("it needs TEST_LLAMA_SERVER")
    return url


def ask(url, history, png=None, *, key=KEY, tokens=25_000, responses=None):
    model = Model(url, NAME, key, "tools", system_prompt="Operate the phone.")
    dialect = ToolDialect(model, history, [])
    with closing(Endpoint(model)) as endpoint:
        endpoint._uses_responses = responses
        reply = endpoint.ask(dialect.request(Observation(NO_SCREEN, png=png), tokens), lambda *_: None, pytest.fail)
    history.exchanges[-1].answer = dialect.answer(reply)
    return reply


def test_a_model_too_small_for_the_task_is_heard_and_fails_honestly(sim, task, url):
    result = task("claim the reward", "--base-url", url, "--model", NAME, "--apikey", KEY, "--max-steps", "3")
    assert result["status"] in ("failed", "unknown") and result["task"]["model_calls"] >= 2, result
    assert "(no usable answer)" not in result["message"] and shop(sim)["claimed_days"] == []


@pytest.mark.parametrize("responses", [None, True], ids=["chat", "responses"])
def test_the_schemas_are_taken_and_a_call_is_read_and_answered(own, responses):
    """A model this small calls a tool only by copying the calls before."""
    pressing = {"name": "phone_key", "arguments": '{"key": "home"}'}
    answers = [
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"id": f"call0000{n}", "type": "function", "function": pressing}],
        }
        for n in range(4)
    ]
    history = History("Press the home key.", [Exchange("", "Press it again.", answer) for answer in answers])
    for _ in range(2):
        history.exchanges.append(Exchange("", "Press it again."))
        reply = ask(own, history, responses=responses)
        functions = [call["function"] for call in reply.tool_calls if call["id"]]
        assert [(each["name"], json.loads(each["arguments"])) for each in functions] == [("phone_key", {"key": "home"})]


def test_its_refusals_are_understood(own, device):
    with pytest.raises(TakesNoPictures):
        ask(own, History("Look.", [Exchange("", "")]), device.screenshot())
    with pytest.raises(TooLong):
        ask(own, History("Read.", [Exchange("tea " * 6000, "")]))
    with pytest.raises(ModelError, match="Give an API key"):
        ask(own, History("Look.", [Exchange("", "")]), key=NO_KEY)
