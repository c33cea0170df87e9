"""What a finished task becomes, and which later requests it answers."""

import pytest
from support.cli import do, install, save, shop, taps
from support.fake_model import FINISH, calls, does, finishes

from phonewright.routines.record.learning import decides_a_later_step
from phonewright.routines.steps import Step
from phonewright.routines.task_pattern import template_for, values_for
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.tree import Role
from phonewright.store.trace import Entry

OPEN, ENTER = calls("phone_open_app", app="Shop"), calls("phone_key", key="enter")


def typing(text):
    return calls("phone_type_text", text=text, selector={"label": "Search the shop"})


def approved(cli, result):
    do(cli, f"approve {result['task']['draft']['approval_id']}")
    return result["task"]["draft"]["code"]


def test_points_become_selectors_detours_go_and_the_value_becomes_a_parameter(cli, sim, general, task):
    def at(text):
        return lambda: calls("phone_tap", at=general.point(text))

    home, back = (calls("phone_key", key=key) for key in ("home", "back"))
    writes = calls("phone_type_text", text="coffee")
    general.will(home, *map(at, ["Shop", "Corner Shop", "Green tea"]), back, at("Search the shop"), writes, ENTER)
    general.script.append(finishes(evidence="found for coffee"))
    assert approved(cli, task("Search the shop for coffee")).splitlines() == [
        'TASK = "Search the shop for {search_the_shop}"',
        "PARAMS = {",
        '    "search_the_shop": "coffee",',
        "}",
        "",
        'open_app("com.example.shop", fresh=True)',
        'checkpoint("app is open", text="Corner Shop", app="com.example.shop")',
        'type_text(PARAMS["search_the_shop"], label="Search the shop")',
        'key("enter")',
        'checkpoint("after enter", text="Search results")',
    ]
    general.will(finishes(success=False))
    assert (task("search the shop for tea")["status"], shop(sim)["query"], general.requests) == ("done", "tea", [])
    task("search the shop for cocoa and buy it")
    assert (shop(sim)["query"], len(general.requests)) == ("tea", 1)


def test_a_draft_is_not_replayed_and_is_not_kept_twice(cli, sim, general, task):
    general.will(*[OPEN, calls("phone_tap", text="Rewards"), finishes(evidence="Daily rewards")] * 2)
    first, second = (task("open the rewards")["task"] for _ in range(2))
    assert (second["model_calls"], second["draft"]) == (3, first["draft"])


def test_a_row_named_in_the_task_is_a_parameter_and_is_scrolled_to(cli, sim, general, task):
    general.will(
        OPEN,
        calls("phone_tap", text="Catalogue"),
        calls("phone_tap", text="Add", inside="Green tea"),
        finishes(evidence="1 in basket"),
    )
    approved(cli, task("add Green tea to the basket"))
    assert task("add Mint cocoa to the basket")["task"]["model_calls"] == 0
    assert shop(sim)["basket"] == ["Green tea", "Mint cocoa"]


def test_a_value_is_fixed_where_the_model_chose_among_its_results(cli, sim, general, task):
    general.will(
        OPEN,
        typing("coffee"),
        ENTER,
        calls("phone_tap", text="Green coffee"),
        calls("phone_tap", text="Add to basket"),
        calls("phone_key", key="back"),
        finishes(evidence="1 in basket"),
    )
    code = approved(cli, task("put some coffee in the basket"))
    assert "PARAMS" not in code and 'tap("Add to basket")' in code
    general.will(finishes(success=False))
    task("put some tea in the basket")
    assert (len(general.requests), shop(sim)["basket"]) == (1, ["Green coffee"])


def test_a_page_and_an_app_that_the_task_names_are_no_detours(cli, sim, general, task):
    visit = [calls("phone_tap", text="Green tea"), calls("phone_key", key="back")]
    opens = [calls("phone_open_app", app=app) for app in ("Bank", "Messages")]
    general.will(*opens, OPEN, *visit, calls("phone_tap", text="Rewards"), finishes(evidence="Daily rewards"))
    code = task("open Messages, then view Green tea and the rewards")["task"]["draft"]["code"]
    assert ("messaging" in code, 'key("back")' in code, "bank" in code) == (True, True, False)


def test_a_switch_is_set_and_not_flipped(cli, sim, general, task, policy):
    policy('allowed_apps = ["com.android.settings"]')
    general.will(
        calls("phone_open_app", app="Settings"),
        calls("phone_tap", text="Bluetooth", role="switch"),
        finishes(evidence="Bluetooth"),
    )
    approved(cli, task("turn on Bluetooth"))
    sim.clear_log()
    again = task("turn on Bluetooth")
    assert (again["status"], again["task"]["model_calls"], taps(sim)) == ("done", 0, [])


@pytest.mark.parametrize(
    ("request_", "text", "why"),
    [("type the price of tea", "3.50", "what a screen showed"), ("type tomorrow's date", "12/27", "may stand for")],
)
def test_a_number_that_will_be_another_next_time_is_not_learnt(sim, general, task, request_, text, why):
    general.will(OPEN, typing(text), finishes(evidence=text))
    result = task(request_)
    assert [(step["status"], step["message"]) for step in result["steps"] if step["status"] != "done"] == []
    assert "draft" not in result["task"]
    assert why in "\n".join(result["notes"])


def test_a_value_is_fixed_where_a_real_list_is_of_plain_buttons(data):
    screens = (read_android_xml(dump.read_bytes()) for dump in sorted(data.glob("traces/*/*.xml")))
    screen, option = next(
        (screen, each)
        for screen in screens
        for each in screen.elements
        if each.role is Role.BUTTON and Role.LIST in {screen.nodes[at].role for at in screen.tree.lineage(each.index)}
    )
    typed = Step(Entry("sim", {"action": "type_text", "text": "home"}), screen, [])
    chosen = Step(
        Entry("sim", {"action": "tap"}, targets=[{"element": option.index, "point": option.box.centre}]), screen, []
    )
    assert decides_a_later_step("home", ["home"], [typed, chosen])


def test_a_password_in_plain_text_is_not_kept(cli, sim, general, task, home):
    general.will(
        calls("phone_open_app", app="Bank"),
        calls("phone_type_text", text="5521", label="PIN"),
        finishes(evidence="PIN"),
    )
    result = task("type 5521 as the PIN")
    assert "store it as a secret" in result["notes"][0] and list(home.glob("routines/*/*")) == []


def test_taps_in_a_game_are_learnt_as_images(cli, sim, model, task):
    do(cli, "apps allow com.example.arcade --blind-taps")
    model.will(does("Launch", app="Star Catcher"), does("Tap", element=[500, 590]), FINISH)
    assert "tap_image" in approved(cli, task("start the game"))
    assert (task("start the game")["task"]["model_calls"], sim.state()["apps"]["com.example.arcade"]["playing"]) == (
        0,
        True,
    )


def test_where_a_replay_breaks_the_model_goes_on_and_is_told_what_was_done(cli, sim, general, task):
    install(cli, 'TASK = "stock up"\nopen_app("Shop")\ntap("Add", inside="Green tea")\ntap("Bonuses")\n')
    general.will(*(calls("phone_tap", text=text) for text in ("Rewards", "Claim")), finishes(evidence="Claimed"))
    result = task("Stock up!")
    assert (result["status"], taps(sim), "draft" in result["task"]) == ("done", ["Add", "Rewards", "Claim"], False)
    assert 'do not repeat it: Opened com.example.shop. Tapped Button "Add"' in general.told(0)


def test_where_a_replay_breaks_after_paying_no_model_takes_over(cli, sim, general, task):
    install(cli, 'TASK = "buy tea"\nopen_app("Shop")\ntap("Green tea")\ntap("Buy now")\ntap("Bonuses")\n')
    do(cli, f"approve {task('buy tea')['approval_id']}")
    assert (task("buy tea")["status"], general.requests, shop(sim)["orders"]) == ("unknown", [], ["Green tea"])


def test_a_task_line_that_names_no_parameter_is_not_saved(cli):
    assert "Line 1: TASK" in save(cli, 'TASK = "find {item}"\nkey("home")').json["message"]


SEARCH = 'TASK = "search the shop for {item}"\nPARAMS = {"item": "coffee"}'
SEND = 'TASK = "send {sum} to {who}"\nPARAMS = {"sum": "25.50", "who": "Ann"}'
CHINESE = 'TASK = "在商店搜索{item}"\nPARAMS = {"item": "咖啡"}'
QUOTED = """TASK = 'text "{words}" to Ann'\nPARAMS = {"words": "hi"}"""


@pytest.mark.parametrize(
    ("code", "request_", "values"),
    [
        (SEARCH, "  Search the SHOP for Coffee. ", {}),
        (SEARCH, "please search the shop for green Tea", {"item": "green Tea"}),
        (SEND, "send 7 to Bob Ray", {"sum": "7", "who": "Bob Ray"}),
        (SEND, "send ２５.５０ to Bob", {"who": "Bob"}),
        (CHINESE, "帮我在商店搜索绿茶。", {"item": "绿茶"}),
        (QUOTED, 'text "I am late, and sorry" to Ann', {"words": "I am late, and sorry"}),
        (QUOTED, "text “Hi” to Ann", {"words": "Hi"}),
        (QUOTED, 'text "好，10²！" to Ann', {"words": "好，10²！"}),
        (QUOTED, 'text "[secret pin]" to Ann', None),
        *((SEND, f"send {number} to Ann", None) for number in (".", "1.2.3", "5²", "2 5.50")),
        *((SEND, f"send 5 to {who}", None) for who in ("Bob monthly", "Bob Friday", "Bob 3x", "myself")),
        *(
            (SEARCH, f"search the shop for {rest}", None)
            for rest in ("tea, buy", "tea then pay", "the cheapest", "it", "tea tomorrow", "tea?", "")
        ),
        *(
            (SEARCH, other, None)
            for other in ("search the web for tea", "don't search the shop for tea", "search the shop")
        ),
        *(
            (SEND, f"send {rest}", None)
            for rest in (
                "everything to Ann",
                "1,000 to Ann",
                "1.000 to Ann",
                "-5 to Ann",
                "€5 to Ann",
                "5 to Ann twice",
                "5 to Ann to Bob",
                "5 to him",
            )
        ),
        *(
            (CHINESE, f"在商店搜索{rest}", None)
            for rest in ("茶并下单", "最便宜的茶", "茶，买一盒", "茶买两盒", "框输入茶")
        ),
        (QUOTED, 'text "hi" to Bob and "bye" to Ann', None),
        ('key("home")', "", None),
    ],
)
def test_only_the_same_request_matches(code, request_, values):
    assert values_for(code, request_) == values


@pytest.mark.parametrize(
    ("task", "values", "template"),
    [
        ("send 5 to {Ann} for 12.50", {"sum": "5"}, "send {sum} to {{Ann}} for 12.50"),
        ("在商店搜索咖啡", {"item": "咖啡"}, "在商店搜索{item}"),
        ("pay Ann", {"who": "Ann"}, None),
        ("look for green tea", {"a": "green tea", "b": "tea"}, None),
    ],
)
def test_values_become_slots(task, values, template):
    assert template_for(task, values) == template
