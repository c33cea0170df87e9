"""Teaching, editing and looking after a routine, with no terminal."""

import base64
import io
import re
import zipfile

import pytest
from playwright.sync_api import expect
from support.cli import BANK, SHOP, do, install, save, shop, taps
from support.owner import by_hand, press, shows, tap_by_hand
from support.server import PIN, bearer

from phonewright.routines.schedules.scheduler import Scheduler

ADD = 'PARAMS = {"item": "Green tea"}\nopen_app("Shop", fresh=True)\ntap("Add", inside=PARAMS["item"])\n'


def code_of(cli, name="task"):
    return do(cli, f"routine show {name} --json").json["code"]


def edit(panel, words):
    (step := panel.locator(".steps > li", has_text=words).first).locator("summary").tap()
    return step


def approve_and_run(panel, version, **params):
    press(panel, f"Approve version {version}")
    for label, value in params.items():
        panel.locator("#run").get_by_label(label).fill(value)
    press(panel, "Run")
    shows(panel, "Done")


@pytest.fixture
def taught(panel, server, cli, sim):
    """On the page of a recorded routine that finds a cocoa and puts it in the basket."""
    do(cli, "routine record task", "open Shop", "tap 'Green cocoa'", "tap 'Add to basket'", "key back")
    do(cli, "tap Rewards", "tap Claim", "routine stop", "routine approve task --yes")
    sim.reset()
    panel.goto(f"{server.url}/panel/routines/task")
    return panel


def test_a_step_is_undone_while_recording_with_the_way_back_from_it(panel, server, cli, sim, device):
    server.press("teach/start", name="task")
    by_hand(server, "open_app", app=SHOP)
    tap_by_hand(server, device, "Green tea")
    press(panel, "Phone")
    expect(panel.locator("#steps li")).to_have_count(2)
    press(panel, "Undo")
    expect(panel.locator("#steps li")).to_have_count(1)
    by_hand(server, "key", key="back")
    tap_by_hand(server, device, "Catalogue", "Rewards", "Claim")
    panel.goto(f"{server.url}/panel/teach")
    expect(panel.locator(".taught li")).to_have_text([re.compile(each) for each in ("Open", "Cat", "Rew", "Claim")])
    expect(panel.locator(".taught img").last).to_have_js_property("naturalWidth", 1080)
    panel.locator(".taught li", has_text="Catalogue").get_by_role("button").tap()
    expect(panel.locator(".taught li")).to_have_count(3)
    press(panel, "Save the routine")
    shows(panel, "Not approved")
    sim.reset()
    approve_and_run(panel, 1)
    assert taps(sim) == ["Rewards", "Claim"]


@pytest.mark.parametrize("ending", ["discard", "undo", "save"])
def test_a_pin_that_is_typed_while_teaching_is_announced_and_kept_only_for_its_routine(server, device, ending):
    server.home.vault.set("other", "5286")
    server.press("teach/start", name="task")
    by_hand(server, "open_app", app=BANK)
    tap_by_hand(server, device, "PIN")
    assert "secret bank_pin" in by_hand(server, "type_text", text=PIN)
    assert "It types the secret <b>bank_pin</b>" in server.owner.get("/panel/teach").text
    if ending == "undo":
        server.press("teach/undo")
    assert server.press("teach/discard" if ending == "discard" else "teach/save")["status"] == "done"
    assert [each.name for each in server.home.vault.all()] == ["bank_pin", "other"][ending != "save" :]


def test_a_discarded_recording_leaves_a_secret_that_the_owner_has_since_set(cli, server):
    do(cli, "routine record task", f"open {BANK}", f"type {PIN} --label PIN")
    server.home.vault.set("bank_pin", "5286")
    do(cli, "routine stop --discard")
    assert server.home.vault.values() == {"5286": "bank_pin"}


def test_steps_are_plain_words_with_pictures_and_one_is_removed_with_its_check(taught, cli, sim):
    said = taught.locator(".steps > li:not(.check) summary .grows").all_inner_texts()
    assert said[1:] == ["Tap “Green cocoa”", "Tap “Add to basket”", "Press “back”", "Tap “Rewards”", "Tap “Claim”"]
    step = edit(taught, "Tap “Claim”")
    expect(step.get_by_role("img", name="when it was recorded")).to_have_js_property("naturalWidth", 1080)
    press(step, "Remove the step")
    expect(taught.locator(".changed .removed")).to_have_count(2)
    approve_and_run(taught, 2)
    assert (taps(sim), shop(sim)["claimed_days"]) == (["Green cocoa", "Add to basket", "Rewards"], [])


def test_a_step_is_made_a_parameter(taught, cli, sim):
    step = edit(taught, "Tap “Green cocoa”")
    step.get_by_label("ask for it at each run").fill("the item")
    press(step, "Make it a parameter")
    expect(taught.locator(".changed .added").first).to_contain_text("Tap ‹the_item›")
    approve_and_run(taught, 2, **{"The item": "Green coffee"})
    assert shop(sim)["basket"] == ["Green coffee"]


def test_a_step_is_shown_again_and_the_way_to_it_is_left_out(taught, server, cli, sim, device):
    press(edit(taught, "Tap “Green cocoa”"), "Show it again")
    expect(taught.locator("#mode")).to_have_text("Recording")
    by_hand(server, "open_app", app=SHOP)
    tap_by_hand(server, device, "Green biscuits")
    press(taught, "Finish")
    expect(taught.locator(".taught li")).to_have_count(1)
    press(taught, "Replace the step")
    shows(taught, "Not approved")
    sim.reset()
    approve_and_run(taught, 2)
    assert (shop(sim)["basket"], code_of(cli).count("open_app")) == (["Green biscuits"], 1)


def test_code_with_a_mistake_is_named_and_not_lost(panel, server, cli, sim):
    install(cli, ADD)
    panel.goto(f"{server.url}/panel/routines/task")
    for summary in ("Code", "Edit the code"):
        panel.get_by_text(summary, exact=True).tap()
    panel.get_by_label("Code").fill(wrong := f"{ADD}tapp('Rewards')\n")
    press(panel, "Save as a new version")
    expect(panel.get_by_role("alert").filter(has_text="Line 4")).to_be_visible()
    panel.get_by_label("Code").fill(wrong.replace("tapp", "tap"))
    press(panel, "Save as a new version")
    approve_and_run(panel, 2)
    assert taps(sim) == ["Add", "Rewards"]


def test_a_name_in_use_is_taught_again_only_on_purpose_and_the_approved_version_stays_in_use(panel, server, cli, sim):
    install(cli, ADD)
    assert "already" in server.press("teach/start", name="Task")["message"]
    panel.goto(f"{server.url}/panel/routines/task")
    press(panel, "Teach it again")
    expect(panel.locator("#mode")).to_have_text("Recording")
    by_hand(server, "open_app", app=BANK)
    server.press("teach/save")
    panel.goto(f"{server.url}/panel/routines/task")
    expect(panel.get_by_text("Version 2 waits for your approval")).to_be_visible()
    press(panel, "Run")
    shows(panel, "Done")
    [request] = server.home.requests.open()
    server.press(f"requests/{request.id}", answer="deny")
    assert "the owner said no to 2" in do(cli, "routine run task").out
    assert shop(sim)["basket"] == ["Green tea"] * 2


def test_export_delete_import_rename_and_go_back(taught, server, cli, sim, tmp_path):
    with taught.expect_download() as download:
        press(taught, "Export")
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    press(taught, "Delete")
    expect(taught.get_by_text("No routines yet")).to_be_visible()
    taught.get_by_text("Import a routine").tap()
    taught.get_by_label("An exported routine").set_input_files(file)
    expect(taught.locator("[name=file_name]")).to_have_value("task.zip")
    press(taught, "Import")
    press(taught, "Approve version 1")
    shows(taught, "Approved")
    taught.get_by_label("New name").fill("Daily cocoa")
    press(taught, "Rename")
    expect(taught.get_by_role("heading", level=1)).to_have_text("daily-cocoa")
    install(cli, 'key("home")', "daily-cocoa")
    taught.goto(f"{server.url}/panel/routines/daily-cocoa")
    press(taught, "Version 1")
    press(taught, "Go back to version 1")
    press(taught, "Run")
    shows(taught, "Done")
    assert (shop(sim)["basket"], shop(sim)["claimed_days"]) == (["Green cocoa"], [1])


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b'\xef\xbb\xbfkey("home")\r\n', "Saved version 1"),
        ({"a/b/routine.py": 'key("home")', "__MACOSX/a/b/._routine.py": "\0", "../out.txt": ""}, "Saved version 1"),
        ({"a/routine.py": "", "b/routine.py": ""}, "holds 2 routines"),
        ({"routine.py": "", "padding": 51 * 2**20}, "more than the limit"),
        ({"routine.py": 'key("home")', "memory.json": "{"}, "memory.json is damaged"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"", "empty"),
    ],
    ids=["code", "nested", "two", "huge", "memory", "damaged", "empty"],
)
def test_an_imported_file_is_saved_unapproved_or_refused_with_the_cause(server, cli, content, said):
    if isinstance(content, dict):
        content = zipped({name: bytes(each) if isinstance(each, int) else each for name, each in content.items()})
    form = {"file": base64.urlsafe_b64encode(content).decode(), "file_name": "My task.zip"}
    assert said in server.press("import", **form)["message"]
    listed = [(each["name"], each["approved"]) for each in do(cli, "routine list --json").json]
    assert listed == [("my-task", False)] * said.startswith("Saved")
    assert not listed or "already" in server.press("import", **form)["message"]


def test_a_time_is_added_with_a_warning_and_then_edited(panel, server, cli):
    save(cli, ADD)
    panel.goto(f"{server.url}/panel/routines/task")
    press(panel, "Add a time")
    expect(panel.get_by_text("is not approved, so this will not run")).to_be_visible()
    panel.get_by_label("Sun").uncheck()
    press(panel, "Add the time")
    expect(panel.locator("#schedules")).to_contain_text("will wait for you and not run")
    press(panel.locator("#schedules"), "Edit")
    expect(panel.get_by_label("Sun")).not_to_be_checked()
    panel.get_by_label("At", exact=True).fill("21:15")
    panel.get_by_label("Item").fill("Green cocoa")
    panel.get_by_label("Send me a notice").select_option("failure")
    press(panel, "Save")
    expect(panel.locator("#schedules")).to_contain_text("21:15")
    [listed] = do(cli, "schedule list --json").json
    assert (listed["cron"], listed["report"]) == ("15 21 * * mon-fri,sat", "failure")
    assert listed["params"] == {"item": "Green cocoa"}


def test_triggers_are_added_and_run(panel, server, cli, sim):
    install(cli, ADD)
    panel.goto(f"{server.url}/panel/routines/task")
    press(panel, "Add a trigger")
    panel.get_by_label("From", exact=True).fill("Ann")
    panel.get_by_label("That says").fill("we need {item}")
    press(panel, "Add the trigger")
    expect(panel.locator("#schedules")).to_contain_text("On a text from Ann")
    press(panel, "Add a trigger")
    press(panel, "A webhook")
    panel.get_by_role("checkbox", name="item").check()
    press(panel, "Add the trigger")
    press(panel, "Make a new token")
    token = panel.locator("[data-outcome] code").inner_text()
    assert server.client(bearer(token)).post("/webhooks/schedules/2", json={"item": "Green coffee"}).status_code == 202
    sim.sms("Ann", "We need Green cocoa")
    assert [each.status for each in Scheduler(server.home).tick()] == ["done", "done"]
    assert shop(sim)["basket"] == ["Green cocoa", "Green coffee"]


def test_a_version_that_is_saved_while_the_owner_reads_another_is_not_the_one_approved(panel, server, cli):
    save(cli, ADD)
    panel.goto(f"{server.url}/panel/routines/task")
    save(cli, 'shell("id")')
    expect(panel.locator("#waiting")).to_have_text("1")
    with panel.expect_response("**live=1**"):
        pass
    press(panel, "Approve version 1")
    expect(panel.get_by_text("Version 2 waits for your approval")).to_be_visible()
    assert cli("routine", "run", "task").code == 3
