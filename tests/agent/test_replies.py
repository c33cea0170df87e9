"""The readers of a model's replies."""

import random
from contextlib import suppress

import pytest

from phonewright.agent.conversation import History, Observation, Reply, Unusable
from phonewright.agent.dialects.autoglm import AutoGlmDialect
from phonewright.agent.dialects.autoglm_parser import read_call, thinking_so_far
from phonewright.agent.dialects.tools import ToolDialect
from phonewright.agent.model import Model
from phonewright.screen.model import Screen

TAP, TEA = ("Tap", {"element": [1, 2]}), ("Type", {"text": "tea"})
DONE = ("finish", {"message": "Done"})
BEGIN, END = "<|begin_of_box|>", "<|end_of_box|>"

READABLE = [
    ('<think>So.</think><answer>do(action="Tap", element=[1,2])</answer>', TAP),
    ('I see a button.\ndo(action="Tap", element=[1,2])', TAP),
    ('I see a button. do(action="Tap", element=[1,2])', TAP),
    ('我看到了按钮。do(action="Tap", element=[1, 2])', TAP),
    ('I see a button.<answer>do(action="Tap", element=[1,2])', TAP),
    ('do(action="Tap", element=[1,2])</answer>', TAP),
    ('<think>\nSo.\n</think>\n<answer>\ndo(action="Tap", element=[1,2])\n</answer>\n', TAP),
    ('<think>So.</think>\r\n<answer>\r\ndo(action="Tap", element=[1,2])\r\n</answer>', TAP),
    ('do(action="Type", text="tea")</answer>', TEA),
    ('finish(message="Done")</answer>', DONE),
    ('It is all there. finish(message="Done")', DONE),
    ('任务已经完成。\nfinish(message="Done")', DONE),
    (f'{BEGIN}do(action="Tap", element=[1,2]){END}', TAP),
    (f'{BEGIN}The button is there.{END}{BEGIN}do(action="Tap", element=[1,2]){END}', TAP),
    (f'{BEGIN}do(action="Tap", element=[1,2]){END} {BEGIN}That opens it.{END}', TAP),
    (f'{BEGIN}finish(message="Done"){END}', DONE),
    ('```python\ndo(action="Tap", element=[1,2])\n```', TAP),
    ("""[{'Type", text="tea")""", TEA),
    ("""[{'Type': 'Type", text="tea")""", TEA),
    ("""[{'type': 'Tap\\", element=[4,8])""", ("Tap", {"element": [4, 8]})),
    ('<think>The app is not open, so "Launch", app="X")', ("Launch", {"app": "X"})),
    ('<think>It is open. do(action="Tap", element=[1,2])', TAP),
    ('do(action="Type", text="say "hi" twice")', ("Type", {"text": 'say "hi" twice'})),
    ('do(action="Type", text="say ("hi") twice")', ("Type", {"text": 'say ("hi") twice'})),
    ('do(action="Type", text="a 12" pizza")', ("Type", {"text": 'a 12" pizza'})),
    ('do(action="Type", text="say \\"hi\\"\\n")', ("Type", {"text": 'say "hi"\n'})),
    ('do(action="Type", text="C:\\Users \\u8336")', ("Type", {"text": "C:\\Users 茶"})),
    ('do(action="Type", text="[1,2]")', ("Type", {"text": "[1,2]"})),
    ('do(action="Tap", element=[1,2], message="press "Pay"")', ("Tap", {"element": [1, 2], "message": 'press "Pay"'})),
    ('do(action="Take_over", message="the "code" page")', ("Take_over", {"message": 'the "code" page'})),
    ('finish(message="Found "tea", and "coffee"")', ("finish", {"message": 'Found "tea", and "coffee"'})),
    ('do(action="Type", text="one\ntwo")', ("Type", {"text": "one\ntwo"})),
    ('finish(message="1. Tea\n2. Coffee")', ("finish", {"message": "1. Tea\n2. Coffee"})),
    ('Later I will finish(message="Done"), but first:\ndo(action="Tap", element=[1,2])', TAP),
    ('Later I will say finish(message= and stop. do(action="Tap", element=[1,2])', TAP),
    ('<think>finish(message="Done")\n</think><answer>do(action="Tap", element=[1,2])</answer>', TAP),
    ('finish(message="Done")\ndo(action="Tap", element=[1,2])', TAP),
    ('do(action="Tap", element=[1,2])\nfinish(message="Done")', TAP),
    ('<think>I did do(action="Back")\n</think><answer>finish(message="Done")</answer>', DONE),
    ('do(action="Type", text="finish(message=x)")', ("Type", {"text": "finish(message=x)"})),
    ("do(action='long_press', element=(1, 2),)", ("Long Press", {"element": [1, 2]})),
    ('do(action="Tap", element="[1,2]")', TAP),
    ('do(action="Wait", duration=2)', ("Wait", {"duration": 2})),
    ('do(action="Back")\ndo(action="Back")', ("Back", {})),
    ('do(action="Type", text=007.50)', ("Type", {"text": "007.50"})),
    ('do(action="Type", text="a\n```\nb")', ("Type", {"text": "a\n```\nb"})),
    ('```\nfinish(message="Done")\n```', DONE),
    ('It is not there, so do(action="Tap", element=[1,2])', TAP),
]
UNREADABLE = [
    "",
    " \n",
    "[{'Type': 'Type'}]",
    "I will now look for the button. " * 500,
    "The task is complete.",
    "<think>So.</think><answer></answer>",
    'do(action="Type", text="te',
    'do(action="Tap", element=[1,2]',
    'do(action="Tap", element=[1+1,2])',
    'do(action="Type", text=__import__("os").getcwd())',
    'do(action="Fly")',
    'do(action="Back")\ndo(action="Home")',
    'do(action="Type", text="tea") and then I press "Go")',
    'I could do(action="Back") but will not.',
    '<think>In the end I will finish(message="Done")',
    '<think>finish(message="Done")</think>',
    'I must not call finish(message="Done")',
    'finish(message="Done") would be too early.',
    'finish(message="Done")\ndo(action="Tap", element=[1,',
    'finish(message="Done"',
    'do(action="Tap", element=[1,2]); finish(message="Done")',
    'Tap(element=[1,2])\nfinish(message="Done")',
    'I will tap Pay and then finish(message="Done")',
    '点击领取后再 finish(message="Done")',
    '<answer>finish(message="Done")</answer> No, wait. <answer>do(action="Back")</answer>',
    '<think>It says "</think><answer>finish(message="Done")</answer>".</think><answer>do(action="Back")</answer>',
    '<think>So.</think><think>I could finish(message="Done")',
    'I must not do(action="Tap", element=[1,2])',
]


@pytest.mark.parametrize(("reply", "meant"), READABLE)
def test_a_recoverable_reply_is_read_and_can_be_sent_back(reply, meant):
    call = read_call(reply)
    assert (call.name, call.arguments) == meant
    again = read_call(f"<think>So.</think><answer>{call}</answer>")
    assert (again.name, again.arguments) == meant


@pytest.mark.parametrize("reply", UNREADABLE, ids=lambda reply: reply[:60])
def test_anything_else_is_unusable_and_never_a_finish(reply):
    with pytest.raises(Unusable):
        read_call(reply)


@pytest.mark.parametrize("reply", ['<think>Why.</think><answer>do(action="Back")', 'Why.\ndo(action="Back")'])
def test_the_thinking_is_shown_as_it_comes_and_the_call_is_not(reply):
    assert read_call(reply).thinking == "Why."
    shown = [thinking_so_far(reply[:length]) for length in range(len(reply) + 1)]
    assert all(shown[-1].startswith(each) for each in shown)
    assert shown[-1].strip() == "Why."


def move_in(dialect, text):
    return dialect(Model("", "", "", ""), History("a task"), []).move(
        Reply(text), Observation(Screen((), (1080, 2400)))
    )


@pytest.mark.parametrize(
    ("message", "is_success"),
    [
        *((each, False) for each in ("FAILED: no", "Sorry, it is sold out", "I couldn't sign in", "很抱歉，没有找到")),
        *((each, False) for each in ("任务失败", "无法登录", "未完成：没有库存", "The task could not be completed")),
        *((each, True) for each in ("Done. Two failed payments are listed.", "任务已完成", "I can see it: $3")),
    ],
)
def test_a_finish_that_admits_failure_is_no_success(message, is_success):
    assert move_in(AutoGlmDialect, f'finish(message="{message}")').claim.is_success == is_success


def test_of_two_written_tool_calls_a_finish_never_counts():
    tap = '<tool_call>{"name": "phone_tap", "arguments": {"text": "Claim"}}</tool_call>'
    finish = '<tool_call>{"name": "finish", "arguments": {"success": true, "message": "ok"}}</tool_call>'
    move = move_in(ToolDialect, f"Both, then. {tap}\n{finish}")
    assert ([each.action for each in move.actions], move.claim) == (["tap"], None)
    for reply in (finish + tap, tap[:40] + finish):
        with pytest.raises(Unusable):
            move_in(ToolDialect, reply)


def test_a_damaged_action_never_raises_and_never_becomes_a_finish():
    chance, read = random.Random(6), 0
    pieces = [
        *"\"'()[]{},=\\\n ",
        "<think>",
        "</think>",
        "<answer>",
        "</answer>",
        BEGIN,
        "do(",
        "finish",
        "\ud800",
        "9" * 5000,
    ]
    actions = [reply for reply, (name, _) in READABLE if name != "finish" and "finish" not in reply]
    for _ in range(4000):
        text = chance.choice(["", 'Afterwards comes finish(message="Done"), but not yet.\n']) + chance.choice(actions)
        mention_ends = text.find("not yet") + len("not yet") if "not yet" in text else 0
        for _ in range(chance.randint(1, 4)):
            at = chance.randint(mention_ends, len(text))
            text = text[:at] + chance.choice([*pieces, ""]) + text[at + chance.choice([0, 0, 1, 3, 999]) :]
        with suppress(Unusable):
            assert read_call(text).name != "finish", text
            read += 1
    assert read > 200


@pytest.mark.parametrize("piece", ['do(action="Type", text="', '"', '")', "finish(message=", 'Tap", text=', "\\", " "])
def test_a_reply_that_repeats_itself_without_end_is_given_up_on(piece):
    with pytest.raises(Unusable):
        read_call('do(action="Type", text="x' + piece * (100_000 // len(piece)) + "y")
