"""One task on a strict stand-in for each provider, and each provider's refusals."""

import json

import pytest
from support import SHARED_DATA, need
from support import providers as p
from support.cli import shop, taps
from support.fake_model import FINISH, Raw, does, says, stream
from support.providers import bare, google, refusal

from phonewright.agent.endpoint.chat import ReplyBuilder

KEY = "sk-0123456789"
OPEN = ("phone_open_app", {"app": "Shop"})
GIVE_UP = ("finish", {"success": False, "message": "No."})
CLAIM = [
    OPEN,
    ("phone_identity", {}),
    says("Let me think."),
    ("phone_tap", {"selector": {"text": "Rewards"}}),
    ("phone_observe", {"screenshot": True}),
    ("phone_type_text", {"selector": {"role": "field"}, "text": "TEA10"}),
    says('{"name": "phone_tap", "arguments": {"selector": {"id": "claim"}}}'),
    ("finish", {"success": True, "message": "Claimed.", "evidence": "Reward claimed"}),
]
#: With the refusals that it takes to find out what each one wants, besides that of a picture.
PROVIDERS = {
    **dict.fromkeys([p.Provider, p.Anthropic, p.Gemini, p.Mistral, p.Groq, p.Cerebras, p.DeepSeek], 0),
    **dict.fromkeys([p.Ollama, p.Vllm, p.LlamaCpp], 0),
    **dict.fromkeys([p.OpenAiReasoning, p.OpenAiPro, p.UnverifiedOpenAi, p.GroqBehindAGateway], 1),
    p.DeepSeekSlowToThink: 1,
    p.OpenAiBehindAGateway: 2,
}


@pytest.mark.parametrize("kind", PROVIDERS, ids=lambda kind: kind.__name__)
def test_a_task_is_done_through_each_provider(sim, general, task, kind):
    moves = CLAIM
    if issubclass(kind, p.OpenAiReasoning):
        moves = [as_response(each) if isinstance(each, Raw) else each for each in CLAIM]
    provider = kind(general, *moves)
    result = task("claim the reward", "--no-learn")
    assert (result["status"], len(shop(sim)["claimed_days"]), provider.moves) == ("done", 1, []), provider.refused
    assert all(step["status"] == "done" for step in result["steps"] if step["action"] != "identity")
    assert len(provider.refused) == PROVIDERS[kind] + (not kind.takes_pictures), provider.refused
    assert ("cannot be shown screenshots" in json.dumps(general.requests[-1])) != kind.takes_pictures


def as_response(streamed):
    events = [json.loads(line[6:]) for line in streamed.body.splitlines() if line.startswith("data: {")]
    text = "".join(choice["delta"].get("content", "") for each in events for choice in each["choices"])
    message = {"type": "message", "content": [{"type": "output_text", "text": text}]}
    return Raw(200, json.dumps({"status": "completed", "output": [message]}))


def test_openai_keeps_nothing_and_gets_its_reasoning_back(sim, general, task):
    p.OpenAiReasoning(general, OPEN, GIVE_UP)
    task("claim the reward", "--reasoning-effort", "low")
    last = general.requests[-1]
    assert (last["store"], last["reasoning"]) == (False, {"effort": "low"})
    assert [each.get("encrypted_content") for each in last["input"][2:]] == ["sealed-1", None, None]


def test_a_response_that_ran_out_of_tokens_is_not_acted_on(sim, general, task):
    call = {"type": "function_call", "call_id": "a", "name": OPEN[0], "arguments": json.dumps(OPEN[1])}
    p.OpenAiPro(general, Raw(200, json.dumps({"status": "incomplete", "output": [call]})), GIVE_UP)
    task("claim the reward")
    assert sim.inputs() == [] and "cut off" in general.requests[-1]["input"][-1]["content"]


@pytest.mark.parametrize("reason", ["model_length", "error", "insufficient_system_resource"])
def test_nor_is_a_reply_that_its_server_broke_off(sim, general, task, reason):
    call = {"index": 0, "id": "a", "function": {"name": OPEN[0], "arguments": json.dumps(OPEN[1])}}
    p.Provider(general, stream({"tool_calls": [call]}, finish=reason), GIVE_UP)
    task("claim the reward")
    assert sim.inputs() == [] and "cut off" in general.told()


def test_deepseek_gets_its_own_reasoning_back(sim, general, task):
    p.DeepSeek(general, OPEN, GIVE_UP)
    task("claim the reward")
    assert general.requests[-1]["messages"][2]["reasoning_content"] == p.THOUGHT


def test_mistrals_thinking_is_no_part_of_its_answer():
    need((file := SHARED_DATA / "faults" / "content-as-parts.json").exists(), "the shared data is absent")
    builder = ReplyBuilder()
    builder.add({"delta": json.loads(file.read_text())})
    reply = builder.reply()
    assert (reply.text, reply.reasoning, reply.carried) == ("", "The button is Next.", {})


def test_two_calls_with_neither_an_index_nor_an_id_stay_apart(sim, general, task):
    opens = [{"id": "", "function": {"name": OPEN[0], "arguments": json.dumps({"app": a})}} for a in ("Shop", "Bank")]
    p.Provider(general, stream({"tool_calls": opens}), GIVE_UP)
    task("claim the reward")
    assert len(sim.inputs()) == 1 and "Only the first" in general.told()


def test_a_sampling_field_that_a_reasoning_model_refuses_is_left_out(sim, model, task):
    refused = [refusal(400, "Not with this model.", param=n, code="unsupported_parameter") for n in ("max_tokens",) * 2]
    model.will(refused[0], does("Launch", app="Shop"), refused[1], FINISH)
    assert task("open the shop")["status"] == "failed"
    assert ["max_tokens" in each for each in model.requests] == [True, False, False]


def midway(error):
    return Raw(200, f"data: {json.dumps({'error': error})}\n\n", {"Content-Type": "text/event-stream"})


_BAD_CALL = {"message": "tool call validation failed: /image: too long", "code": "tool_use_failed"}


@pytest.mark.parametrize(
    "answer",
    [
        refusal(400, **_BAD_CALL, failed_generation=json.dumps({"name": OPEN[0], "arguments": OPEN[1]})),
        midway(_BAD_CALL),
        refusal(500, "error parsing tool call: raw='{', err=unexpected end of JSON input"),
        refusal(500, "Failed to parse tool call arguments as JSON", type="server_error"),
    ],
    ids=["groq", "groq-midway", "ollama", "llama.cpp"],
)
def test_a_call_that_the_server_throws_away_goes_back_to_the_model(sim, general, task, answer):
    general.will(*[answer] * 9)
    result = task("claim the reward")
    assert (result["error"]["code"], len(general.requests), sim.inputs()) == ("model", 3, [])
    assert "turned away" in general.told() and "tool call" in result["message"]


@pytest.mark.parametrize(
    "answer",
    [
        refusal(400, "Please reduce the length of the messages.", code="context_length_exceeded"),
        refusal(429, "Request too large for this model on tokens per min (TPM)", code="rate_limit_exceeded"),
        refusal(413, "Limit 6000, Requested 7000", type="tokens", code="rate_limit_exceeded"),
        refusal(400, "prompt is too long: 34000 tokens > 32768 maximum"),
        google(400, "The input token count (34000) exceeds the maximum number of tokens allowed (32768)."),
        bare(400, "Prompt contains 40000 tokens, too large for model with 32768 maximum context length"),
        refusal(400, "try increasing it", type="exceed_context_size_error"),
    ],
    ids=["openai", "openai-rate", "groq", "anthropic", "gemini", "mistral", "llama.cpp"],
)
def test_each_way_of_saying_too_long_shortens_the_history(sim, general, task, answer):
    p.Provider(general, OPEN, ("phone_tap", {"text": "Rewards"}), answer, GIVE_UP)
    assert task("claim the reward")["error"]["code"] == "task_failed"
    assert len(str(general.requests[3])) < len(str(general.requests[2])) and taps(sim) == ["Rewards"]


def test_a_reply_to_a_request_that_ollama_has_cut_is_not_acted_on(sim, general, task):
    p.Ollama(general, OPEN, GIVE_UP, context=2048)
    result = task("claim the reward")
    assert "OLLAMA_CONTEXT_LENGTH=25000" in result["error"]["remedy"] and sim.inputs() == []


@pytest.mark.parametrize(
    ("answer", "tries", "remedy"),
    [
        (google(400, "Request failed.", {"reason": "API_KEY_INVALID"}), 1, "Check the API key"),
        (google(400, "Please pass a valid API key"), 1, "Check the API key"),
        (refusal(403, "Country, region, or territory not supported"), 1, "from this country"),
        (refusal(400, "Your credit balance is too low to access the Anthropic API."), 1, "Add credit"),
        (refusal(402, "Insufficient Balance"), 1, "Add credit"),
        (refusal(429, "You exceeded your current quota", code="insufficient_quota"), 1, "Add credit"),
        (google(429, "You exceeded your current quota", {"retryDelay": "7200s"}), 1, "rate limit"),
        (refusal(429, "Too many tokens per minute"), 5, "rate limit"),
        (refusal(529, "Overloaded", type="overloaded_error"), 5, "Try again later"),
        (refusal(400, "The model has been decommissioned", code="model_decommissioned"), 1, "serves a-general-model"),
        (bare(400, "Invalid model: a-general-model", type="invalid_model"), 1, "serves a-general-model"),
        (refusal(400, "Model Not Exist"), 1, "serves a-general-model"),
        (refusal(404, "model 'llama-vision' not found"), 1, "serves a-general-model"),
        (refusal(400, "library/gemma3:latest does not support tools"), 1, "tool calling on"),
        (refusal(400, "`tool calling` is not supported with this model"), 1, "tool calling on"),
        (refusal(500, "tools param requires --jinja flag"), 1, "tool calling on"),
        (refusal(400, "Unexpected role 'user' after role 'tool'"), 1, "the server's own log"),
        (refusal(400, "Not 'max'.", param="reasoning_effort", code="unsupported_value"), 1, "another --reasoning"),
    ],
)
def test_a_refusal_gets_its_own_remedy(sim, general, task, answer, tries, remedy):
    general.will(*[answer] * 9)
    error = task("anything", "--apikey", KEY, "--reasoning-effort", "max")["error"]
    assert (len(general.requests), remedy in error["remedy"]) == (tries, True), error
    assert "{" not in error["message"]


def test_geminis_delay_is_waited_out(sim, general, task, monkeypatch):
    monkeypatch.setattr("phonewright.agent.endpoint.time.sleep", (pauses := []).append)
    p.Gemini(general, google(429, "Quota exceeded", {"violations": []}, {"retryDelay": "17s"}), GIVE_UP)
    assert (task("anything")["error"]["code"], 17 in pauses) == ("task_failed", True)
