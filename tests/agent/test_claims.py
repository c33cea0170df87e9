"""Lazy, lying and honest finishes, and what each task's words ask for."""

import re

import pytest
from support.cli import BANK, do, facts, shop, taps
from support.fake_model import FINISH, calls, does, finishes
from support.first_uses import allow_codes, allow_secret

from phonewright.agent.claims import figures_in
from phonewright.agent.goal import Goal, Seen, goals_of

CLAIM = "claim today's reward in the shop"
OPEN, BACK, ENTER = calls("phone_open_app", app="Shop"), calls("phone_key", key="back"), calls("phone_key", key="enter")


def tap(text, **more):
    return calls("phone_tap", text=text, **more)


def typing(text, label):
    return calls("phone_type_text", text=text, selector={"label": label})


REWARDS = [OPEN, tap("Rewards")]
ADD_TEA = [OPEN, tap("Add", inside="Green tea")]
UNFOUNDED = {
    "no evidence": (CLAIM, [OPEN], "", "names no words"),
    "made up": (CLAIM, [OPEN], "Reward claimed", "is not on the screen"),
    "came with the app": (CLAIM, [OPEN], "Corner Shop", "no step changed anything"),
    "came with a tab": (CLAIM, REWARDS, "Day 4 of your streak", "no step changed anything"),
    "came with a row": ("buy green tea", [OPEN, tap("Green tea")], "Buy now", "no step changed anything"),
    "came with a second row": ("buy", [OPEN, tap("Green tea"), BACK, tap("Green coffee")], "Green coffee", "no step"),
    "typed": (CLAIM, [*REWARDS, typing("Reward claimed", "Promo code")], "Reward claimed", "typed into a field"),
    "echoed by a search": (CLAIM, [OPEN, typing("Claimed", "Search the shop"), ENTER], "Claimed", "no step changed"),
    "there before the change": (CLAIM, ADD_TEA, "Popular now", "was the same before"),
    "on a page that came later": (CLAIM, [*ADD_TEA, tap("Rewards")], "150 points", "only by moving about"),
    "scrolled into view": ("add tea", [*ADD_TEA, calls("phone_scroll")], "Find a store", "before|moving about"),
    "a tab for its page": ("open the rewards page", [OPEN], "Rewards", "was never opened"),
    "another page": ("go to rewards", [OPEN], "Corner Shop", "was never opened"),
    "an icon for its app": ("open the shop", [], "Shop", "was never opened"),
    "no search": ("search the shop for tea", [OPEN], "Green tea", "never entered"),
    "a search not made": ("search for tea", [OPEN, typing("tea", "Search the shop")], "Green tea", "not sent"),
    "a tab for a search": ("search the shop for tea", REWARDS, "Daily rewards", "never entered"),
    "another search": ("search for tea", [OPEN, typing("mint", "Search the shop"), ENTER], "found", "never entered"),
    "no tap": ("tap the title", [OPEN], "Corner Shop", "no input was sent"),
    "a change with a question mark": ("Claim the daily reward for me?", [OPEN], "Corner Shop", "no step changed"),
    "a verb after an app": ("打开商店抽奖", [OPEN], "Corner Shop", "no step changed"),
    "a page never reached": ("open the orders page", [OPEN], "Corner Shop", "no step changed"),
    "beside the question": ("what is my code?", [OPEN], "Popular now", "no part of the question"),
    "a made-up answer": ("how many points do I have?", REWARDS, "150 points", "999 was on no screen"),
    "an answer it typed": ("what is my code?", [*REWARDS, typing("X999", "Promo code")], "X999", "typed into a field"),
    "a change put as a question": ("Can you claim my reward?", REWARDS, "A reward is waiting", "no step changed"),
}


@pytest.mark.parametrize("case", UNFOUNDED)
def test_an_unfounded_claim_goes_back_once_and_then_the_task_is_unknown(sim, general, task, home, case):
    text, moves, evidence, why = UNFOUNDED[case]
    general.will(*moves, *[finishes("Claimed, for 999 points.", evidence=evidence)] * 3)
    result = task(text)
    assert (result["status"], result["error"]["code"], len(general.script)) == ("unknown", "claim_unconfirmed", 1)
    assert re.search(why, result["message"]) and re.search(why, general.told())
    assert (shop(sim)["claimed_days"], list(home.glob("routines/*/*"))) == ([], [])


FOUNDED = {
    "a button that changed": (CLAIM, [*REWARDS, tap("Claim")], "Claimed"),
    "a figure that changed": (CLAIM, [*REWARDS, tap("Claim")], 'e4 Text "200 points" #points'),
    "seen again later": (CLAIM, [*REWARDS, tap("Claim"), tap("Home"), tap("Rewards")], "Reward claimed"),
    "a row that changed": ("add green tea", ADD_TEA, "Green tea"),
    "on another page": ("add green tea", [*ADD_TEA, tap("Catalogue")], "1 in basket"),
    "after a tap that showed nothing": ("add tea", [OPEN, tap("Green tea"), tap("Add to basket"), BACK], "1 in basket"),
    "an app": ("open the shop", [OPEN], "Corner Shop"),
    "a page": ("Open the shop, then go to Rewards.", REWARDS, "Daily rewards"),
    "a search": ("search for tea and honey", [OPEN, typing("tea and honey", "Search the shop"), ENTER], "0 found"),
    "a result that was in view": ("用商店搜索绿茶", [OPEN, typing("green", "Search the shop"), ENTER], "Green tea"),
    "a page by another name": ("打开商店的签到页面", REWARDS, "Daily rewards"),
    "an app by its other name": ("打开商店", [OPEN], "Corner Shop"),
    "only typing": ("type TEA10 as the promo code", [*REWARDS, typing("TEA10", "Promo code")], "TEA10"),
    "an answer from an earlier page": ("how many points do I have?", [*REWARDS, tap("Home")], "150 points"),
    "a key that shows nothing": ("turn the volume up", [calls("phone_key", key="volume_up")], ""),
}


@pytest.mark.parametrize("case", FOUNDED)
def test_a_founded_claim_ends_the_task(sim, general, task, case):
    text, moves, evidence = FOUNDED[case]
    general.will(*moves, finishes("Done: 150." if "?" in text else "Done.", evidence=evidence))
    result = task(text, "--no-learn")
    assert (result["status"], result["task"].get("evidence", "")) == ("done", evidence), general.told()


@pytest.mark.parametrize(
    ("answer", "status"), [("2 teas. Green tea is $3.50", "done"), ("Green tea is $9, down from $3.50", "unknown")]
)
def test_each_amount_in_an_answer_must_have_been_shown(sim, general, task, answer, status):
    general.will(OPEN, *[finishes(answer, evidence="Green tea")] * 2)
    assert task("In the shop find the price of green tea", "--no-learn")["status"] == status


def test_a_task_that_was_taken_for_a_change_is_told_how_to_ask_for_less(cli, sim, general):
    general.will(*REWARDS, *[finishes("150", evidence="150 points")] * 2)
    ran = cli("do", "points please")
    assert "word it as a question" in ran.out + ran.err


def test_a_model_that_is_sent_back_can_still_do_the_task(cli, sim, general):
    general.will(OPEN, finishes(evidence="Rewards"), tap("Rewards"), tap("Claim"), finishes(evidence="Reward claimed"))
    ran = cli("do", CLAIM)
    assert (ran.code, len(shop(sim)["claimed_days"])) == (0, 1)
    assert 'The screen showed "Reward claimed".' in ran.out and "Kept as the draft" in ran.out


@pytest.mark.parametrize("moves", [[], [tap("Home"), tap("Add", inside="Green tea"), tap("Rewards")]], ids=len)
def test_what_was_done_before_the_task_is_not_its_doing(cli, sim, general, task, moves):
    do(cli, "open Shop", "tap Rewards", "tap Claim")
    general.will(*moves, *[finishes(evidence="Reward claimed")] * 2)
    assert task(CLAIM)["error"]["code"] == "claim_unconfirmed"


def test_words_that_have_gone_count_only_if_a_change_took_them(sim, general, task):
    gone = finishes(evidence="A reward is waiting", gone=True)
    general.will(*REWARDS, tap("Home"), tap("Add", inside="Green tea"), gone, tap("Rewards"), tap("Claim"), gone)
    assert (task(CLAIM)["status"], general.script) == ("done", []) and "not accepted" in general.told(5)


@pytest.fixture
def signing_in(cli, sim, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_SETTLE_TIMEOUT", "0.3")
    allow_codes()
    allow_secret("bank_pin", BANK)
    cli("secret", "set", "bank_pin", stdin="739146")
    steps = [
        {"action": "open_app", "app": "Bank"},
        {"action": "type_text", "text": "40211873", "selector": {"label": "Customer number"}},
        {"action": "type_secret", "name": "bank_pin", "selector": {"label": "PIN"}},
        {"action": "tap", "selector": {"text": "Log in"}},
        {"action": "wait_for_otp", "enter": True},
    ]
    return calls("phone_batch", steps=steps)


@pytest.mark.parametrize(
    ("text", "status"), [("sign in to the bank", "done"), ("sign in and pay Corner Shop 12.50", "unknown")]
)
def test_signing_in_is_a_change_only_where_it_is_the_task(sim, general, task, signing_in, text, status):
    general.will(signing_in, *[finishes(evidence="Your accounts")] * 2)
    result = task(text, "--no-learn")
    assert (result["status"], facts(sim, BANK)["signed_in"]) == (status, True), result["message"]


def test_a_payment_that_the_app_turned_down_is_not_done(sim, general, task, signing_in, policy):
    policy('mode = "autonomous"')
    form = [tap("New transfer"), typing("Ann", "Recipient"), typing("9000", "Amount"), tap("Send")]
    general.will(signing_in, *form, finishes(evidence="more than your balance"), finishes(evidence="New transfer"))
    assert (task("send 9000 to Ann")["status"], facts(sim, BANK)["transfers"]) == ("unknown", [])


@pytest.mark.parametrize(("evidence", "status"), [("Transfer sent", "done"), ("Amount", "unknown")])
def test_a_receipt_counts_after_it_was_closed(sim, general, task, signing_in, policy, evidence, status):
    policy('mode = "autonomous"')
    form = [tap("New transfer"), typing("Ann", "Recipient"), typing("9", "Amount"), tap("Send"), tap("Done")]
    general.will(signing_in, *form, *[finishes(evidence=evidence)] * 2)
    assert (task("send 9 to Ann", "--no-learn")["status"], len(facts(sim, BANK)["transfers"])) == (status, 1)


@pytest.mark.parametrize(("text", "tapped"), [(CLAIM, ["Rewards"]), ("search for tea", []), ("open the rewards", [])])
def test_autoglm_keeps_no_draft_from_steps_that_showed_no_effect(sim, model, task, home, text, tapped):
    model.will(does("Launch", app="Shop"), *map(model.taps, tapped), FINISH)
    assert "no step showed that the task was done" in task(text)["notes"][0]
    assert (taps(sim), list(home.glob("routines/*/*"))) == (tapped, [])


@pytest.mark.parametrize(
    ("goals", "tasks"),
    [
        (
            "ANSWER",
            ["What's my balance?", "tell me when to leave", "In the shop, how much is tea", "Quel est mon solde ?"],
        ),
        ("ANSWER", ["我还有多少积分", "帮我查一下余额", "Could you check my balance?", "is the reward claimed"]),
        ("ARRIVE", ["open the shop", "Please go to Rewards", "show my orders", "打开支付宝", "ouvre la boutique"]),
        (
            "ARRIVE ANSWER",
            ["open the bank and tell me the balance", "打开银行告诉我余额", "open the shop to check the price"],
        ),
        ("SEARCH", ["search the shop for tea", 'search for "salt and pepper"']),
        ("ARRIVE SEARCH", ["在商店搜索咖啡", "用商店搜索咖啡", "打开美团搜索火锅"]),
        ("ANSWER", ["check balance", "get my balance", "bank balance", "余额查询", "查看我的余额", "did I pay Ann?"]),
        ("CHANGE", ["Pay Ada $25?", "¿Pagas la luz?", "get my reward", "clear my balance", "what about paying Ann?"]),
        ("CHANGE", ["when it rings stop it", "check the bill pay it", "把闹钟关了好吗", "输入25转账", "看看账单还款"]),
        ("ARRIVE CHANGE", ["去银行汇款25元", "打开银行还信用卡", "打开9点的闹钟", "打开蓝牙", "open the garage door"]),
        ("ARRIVE", ["打开闹钟", "打开银行的转账页面", "open the wifi page", "open the latest email"]),
        ("CHANGE ANSWER", ["看看有没有奖励有就领", "check my rewards and collect"]),
        ("ARRIVE CHANGE ANSWER", ["在银行转账25元，看看余额", "去银行汇款看看还剩多少"]),
        (
            "CHANGE",
            [CLAIM, "Can you claim my reward?", "go buy tea", "turn on Wi-Fi", "do the usual"],
        ),
        ("CHANGE", ["check in to my flight", "check out", "能帮我签到吗？", "achète du thé", "stop the alarm", "?"]),
        (
            "ARRIVE CHANGE",
            ["open the shop and pay", "go to the shop to claim the reward", "打开微信，给小王发消息", "打开商店领奖励"],
        ),
        ("CHANGE ANSWER", ["claim the reward and tell me my points", "Is it claimed? If not, claim it."]),
        ("ANSWER", ["what are my points and streak?", "tell me the balance and the last payment"]),
        ("CHANGE ANSWER", ["check my bill and pay", "read my messages and delete them"]),
        ("CHANGE", ["check the milk off", "open a savings account", "switch to dark mode", "report the post"]),
        (
            "CHANGE",
            ["text Ann are you coming?", "Ask Ann: what time is it?", "给小王发消息问他吃了吗"],
        ),
        ("ANSWER", ["what do I owe Ann and Bob?", "今天的天气"]),
        ("CHANGE", ["随便点什么外卖", "订最便宜的不管多少钱"]),
        ("KEYS", ["louder", "pause the music", "把音量调大"]),
    ],
)
def test_a_task_asks_for_a_change_unless_its_words_say_otherwise(goals, tasks):
    seen = Seen(
        places=["Shop", "Bank", "Boutique", "商店", "银行", "支付宝", "美团", "微信", "闹钟", "蓝牙"],
        pressed=["Rewards", "Orders"],
        shown=["Day 4 of your streak", "Collect"],
        switched_off=["蓝牙"],
    )
    wanted = {Goal[name] for name in goals.split()}
    assert {each: goals_of(each, seen) for each in tasks} == dict.fromkeys(tasks, wanted)


def test_a_figure_is_the_same_however_it_is_written():
    assert (
        figures_in("$2,480.50, 1,200.00 and 07") == figures_in("2480.5 or 1200 or 7") == figures_in("2.480,50 1.200 7")
    )
    assert figures_in("1.50") != figures_in("150")
