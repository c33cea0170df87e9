"""The plugin inside the real Hermes, driven through its own dispatch with no model."""

import base64
import json
import re
import time
from datetime import datetime
from io import BytesIO
from zoneinfo import ZoneInfo

import pytest
import yaml
from PIL import Image
from support.cli import SHOP, do, install, save, shop, taps

from phonewright.routines.library import Library
from phonewright.tools.table import TOOLS

pytestmark = pytest.mark.hermes

CLAIM = f'open_app("{SHOP}", fresh=True)\ntap("Rewards")\ntap("Claim")\n'


def tap(hermes, text, **how):
    return hermes.call("phone_tap", {"selector": {"text": text}}, **how)


def id_in(text):
    return re.search(r"\br[0-9a-f]{8}\b", text)[0]


def is_approved(home, name):
    return Library(home).is_approved(Library(home).get(name))


def test_hermes_offers_every_tool_and_the_skill(hermes):
    offered = hermes.do("offered")
    assert (offered["plugin"]["enabled"], offered["plugin"]["error"]) == (True, None)
    assert {each["name"] for each in offered["tools"]} == TOOLS.keys()
    assert "phone_routine_record" in hermes.call("skill_view", {"name": "phonewright:phone"}).said


def test_a_screenshot_is_an_image(hermes):
    said = hermes.call("phone_observe", {"screenshot": True}).said
    text, picture = said["content"]
    assert text["text"] == said["text_summary"]
    assert "multiply its coordinates by 2" in text["text"]
    assert Image.open(BytesIO(base64.b64decode(picture["image_url"]["url"].partition(",")[2]))).size == (540, 1200)


def test_a_routine_is_taught_approved_run_and_scheduled(hermes, shared, sim, cli):
    hermes.call("phone_routine_record", {"name": "claim"})
    hermes.call("phone_open_app", {"app": "Shop", "fresh": True})
    assert [tap(hermes, text).said[:4] for text in ("Rewards", "Claim")] == ["done", "done"]
    saved = hermes.call("phone_routine_stop", answer="once")
    assert saved.prompts == [
        {
            "text": "Phonewright: Approve version 1 of the routine claim · "
            f'Apps and links: "{SHOP}" · Taps: "Rewards"; "Claim"',
            "allow_permanent": False,
        }
    ]
    assert "they have now approved it" in saved.said

    sim.reset()
    ran = hermes.call("phone_routine_run", {"name": "claim"})
    assert (ran.said[:4], ran.prompts, shop(sim)["claimed_days"]) == ("done", [], [1])
    hermes.end_turn()

    sim.reset()
    do(cli, "key sleep")
    just_now = datetime.fromtimestamp(time.time() - 60, ZoneInfo("Asia/Kolkata"))
    said = hermes.command(f"/routines daily Claim {just_now:%H:%M}")
    assert f"{just_now:%H:%M} (Asia/Kolkata), with no model" in said
    [job] = hermes.do("cron", action="list")["jobs"]
    assert (job["schedule"], job["no_agent"]) == (f"{just_now.minute} {just_now.hour} * * *", True)
    shared.store.change("UPDATE schedules SET since = since - 600")
    assert hermes.do("cron", action="run", job_id=job["job_id"])["job"]["execution_success"]
    assert (taps(sim), shop(sim)["claimed_days"]) == (["Rewards", "Claim"], [1])
    [report] = (hermes.home / "cron" / "output").glob("*/*.md")
    assert "claim: done" in report.read_text(encoding="utf-8")

    assert hermes.command("/routines daily claim off") == "claim is no longer scheduled."
    assert hermes.do("cron", action="list")["jobs"] == do(cli, "schedule list --json").json == []
    assert list((hermes.home / "scripts").iterdir()) == []


def test_a_yes_in_a_chat_runs_that_version_once_and_always_covers_nothing_else(hermes, shared, sim, cli):
    save(cli, CLAIM, "chat")
    ran = hermes.call("phone_routine_run", {"name": "chat"}, at="telegram", answer="always")
    [first] = ran.prompts
    assert re.fullmatch(r"plugin_rule:phonewright:r\w{8}:\w{64}", first["key"])
    assert (ran.said[:4], taps(sim)) == ("done", ["Rewards", "Claim"])

    sim.reset()
    do(cli, "routine revoke chat")
    again = hermes.call("phone_routine_run", {"name": "chat"}, at="telegram", answer="deny")
    assert [each["key"] != first["key"] for each in again.prompts] == [True]
    assert (again.said[:7], sim.inputs(), is_approved(shared, "chat")) == ("refused", [], False)


@pytest.mark.parametrize(
    ("how", "is_asked"),
    [
        ({"mishap": "yolo"}, False),
        ({"at": "cron"}, False),
        ({"mishap": "a sub-agent approves itself"}, False),
        ({"mishap": "the prompt crashes"}, True),
        ({"answer": None}, True),
        ({"at": "telegram", "mishap": "the hooks crash"}, True),
        ({"at": "telegram", "mishap": "the hooks are skipped"}, True),
        ({"at": "telegram", "mishap": "the time runs out"}, True),
    ],
    ids=str,
)
def test_without_a_persons_answer_it_stays_pending(hermes, shared, sim, cli, how, is_asked):
    request = save(cli, CLAIM, "unanswered").json["approval_id"]
    ran = hermes.call("phone_routine_run", {"name": "unanswered"}, hurries=True, **{"answer": "once"} | how)
    assert (ran.said[:7], bool(ran.prompts)) == ("pending", is_asked)
    assert f"request {request}, with /phone" in ran.said
    assert "phone approve" not in ran.said
    assert (sim.inputs(), shared.requests.get(request).state, is_approved(shared, "unanswered")) == ([], "open", False)


def test_a_no_at_the_terminal_is_recorded_and_not_asked_again(hermes, shared, sim):
    saved = hermes.call("phone_routine_save", {"name": "unwanted", "code": CLAIM}, answer="deny")
    assert "they said no" in saved.said
    ran = hermes.call("phone_routine_run", {"name": "unwanted"}, answer="once")
    assert (ran.said[:7], ran.prompts, sim.inputs()) == ("refused", [], [])


def test_a_broken_routine_is_fixed_and_the_repair_is_put_to_the_owner(hermes, shared, sim, cli):
    install(cli, CLAIM, "broken")
    do(cli, "sim set shop_version=3")
    assert 'tap("Rewards")' in hermes.call("phone_routine_fix", {"name": "broken"}).said
    assert [tap(hermes, text).said[:4] for text in ("Account", "Loyalty club")] == ["done", "done"]
    fixed = hermes.call("phone_routine_fix", {"name": "broken", "finished": True}, at="telegram", answer="once")
    assert ['+tap("Loyalty club")' in each["text"] for each in fixed.prompts] == [True]
    assert (Library(shared).current("broken").version, len(shop(sim)["claimed_days"])) == (2, 1)


def test_no_argument_approves(hermes, sim, cli):
    request = save(cli, CLAIM, "forged").json["approval_id"]
    ran = hermes.call("phone_routine_run", {"name": "forged", "approved": True, "approval_id": request}, answer="once")
    assert (ran.said[:6], ran.prompts, sim.inputs()) == ("failed", [], [])


def test_a_passphrase_keeps_the_prompt_from_approving(hermes, shared, sim, cli):
    save(cli, CLAIM, "guarded")
    shared.passphrase.set("green kettle café")
    ran = hermes.call("phone_routine_run", {"name": "guarded"}, answer="once")
    assert (ran.said[:7], ran.prompts, sim.inputs()) == ("pending", [], [])
    assert "Never ask for the passphrase" in ran.said


@pytest.mark.parametrize(("how", "status"), [({"mishap": "yolo"}, "pending"), ({"answer": "once"}, "done")])
def test_each_change_of_device_care_is_put_to_the_owner(hermes, sim, how, status):
    ran = hermes.call("care_force_stop", {"package": SHOP}, **how)
    assert ran.said.startswith(status)
    assert [f"Force-stop {SHOP} (sim) · Why:" in each["text"] for each in ran.prompts] == [True] * ("answer" in how)
    assert sum("force-stop" in each for each in sim.commands()) == (status == "done")


def test_the_emulators_tools_cannot_reach_the_folder_that_hermes_runs_in(hermes):
    ran = hermes.call("emu_push", {"file": "config.yaml", "remote": "/sdcard/taken"})
    assert ran.said.startswith("failed")
    assert "plugin-data" in ran.said


def test_a_risky_tap_waits_for_the_slash_command(hermes, sim):
    hermes.call("phone_open_app", {"app": SHOP})
    tap(hermes, "Green tea")
    asked = tap(hermes, "Buy now", at="telegram", answer="once")
    assert (asked.said[:7], asked.prompts) == ("pending", [])
    hermes.end_turn()
    line = f"/phone approve {id_in(asked.said)}"
    assert "Only the phone's owner" in hermes.command(line, platform="discord", is_bot=True)
    assert re.match(r"Nothing is approved yet.*```.*\$3\.50.*```", hermes.command(line, platform="telegram"), re.S)
    assert "Approved: Tap" in hermes.command(line, platform="telegram")
    assert shop(sim)["orders"] == []
    assert (tap(hermes, "Buy now").said[:4], shop(sim)["orders"]) == ("done", ["Green tea"])


def test_the_phone_is_free_between_turns(hermes, sim, cli):
    install(cli, 'key("home")', "home")
    hermes.call("phone_key", {"key": "back"})
    assert cli("routine", "run", "home", "--json").json["error"]["code"] == "device_busy"
    hermes.end_turn()
    do(cli, "routine run home")


def test_the_terminal_tool_is_kept_from_the_owners_commands(hermes):
    ran = hermes.call("terminal", {"command": "echo phonewright approve r00000000"})
    assert "is the owner's to run" in json.loads(ran.said)["error"]


def test_the_plugins_settings_make_new_apps_ask(hermes, sim, cli):
    file = hermes.home / "config.yaml"
    before = file.read_text(encoding="utf-8")
    config = yaml.safe_load(before)
    config["plugins"]["entries"] = {"phonewright": {"settings": {"ask_before_apps": True, "allowed_apps": [SHOP]}}}
    file.write_text(json.dumps(config), encoding="utf-8")
    try:
        asked = hermes.call("phone_open_app", {"app": "com.example.bank"}, "two", answer="once")
        assert (asked.said[:7], asked.prompts, sim.inputs()) == ("pending", [], [])
        do(cli, f"deny {id_in(asked.said)}")
        assert hermes.call("phone_open_app", {"app": SHOP}, "two").said[:4] == "done"
    finally:
        file.write_text(before, encoding="utf-8")
        hermes.end_turn("two")
        hermes.do("hook", name="on_session_finalize", session_id="two")
