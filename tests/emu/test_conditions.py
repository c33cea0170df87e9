"""The place, the battery, the network, made-up messages, the log and videos."""

import shlex

import pytest
from support.cli import BANK, SHOP, do
from support.device_actions import answer, approved, changes, on_phone


def test_the_status(cli, sim):
    on_phone("wm size 720x1600")
    value = do(cli, "emu status --json").json["value"]
    assert value == {
        "device": "sim",
        "connected": True,
        "emulator": True,
        "booted": True,
        "model": "Phonewright Sim",
        "android": "14",
        "api_level": 34,
        "screen": [720, 1600],
        "density": 420,
        "free_bytes": sim.state()["free_bytes"],
    }
    sim.fault("denied", "df")
    assert "Free     unavailable" in do(cli, "emu status").out
    sim.fault("offline")
    ran = cli("emu", "status", "--json")
    assert (ran.code, ran.json["value"]) == (1, {"connected": False})


@pytest.mark.parametrize("place", ["-33.8568 151.2153", "'-33.8568, 151.2153'", "-- −33.8568 151.2153"])
def test_the_console_gets_the_longitude_first(cli, sim, place):
    do(cli, f"emu gps --altitude -4 {place}")
    assert sim.state()["hardware"]["place"] == {"latitude": -33.8568, "longitude": 151.2153, "altitude": -4}


def test_the_battery_is_what_a_scan_then_finds(cli, phone):
    do(cli, "emu battery 7% --charging")
    battery = phone.care.scan().value["battery"]
    assert (battery["percent"], battery["status"], battery["plugged"]) == (7, "charging", ["ac"])


def test_the_network(emu, sim):
    def after(profile):
        assert emu.network(profile).status == "done"
        state = sim.state()
        return state["settings"]["wifi_on"], state["settings"]["mobile_data"], state["hardware"]["network_speed"]

    assert [after(each) for each in ("Offline", "slow", "fast")] == [
        ("0", "0", "full"),
        ("0", "1", "edge"),
        ("1", "1", "full"),
    ]


def test_a_real_phone_is_asked_about_before_it_goes_offline(emu, sim, policy):
    policy('mode = "autonomous"\nallow_physical = true')
    sim.configure(emulator=False)
    assert (emu.network("offline").status, changes(sim)) == ("pending", [])


BAD_ARGUMENTS = [
    "gps 91 0",
    "gps 0 nan",
    "gps 51,5 0,1",
    "gps 1 2 --altitde 3",
    "battery 101",
    "battery",
    "network 5g",
    "sms Bank hello",
    "sms 1 ' '",
    "notify ''",
    "logcat -c",
    "logcat 'a:D;ls'",
    "logcat a:X",
    "logcat --lines 0",
]


def test_bad_arguments_are_usage_errors_before_anything_runs(cli, sim):
    assert [line for line in BAD_ARGUMENTS if cli("emu", *shlex.split(line)).code != 2] == []
    assert sim.commands() == []


def test_messages_arrive_as_they_were_written(emu, sim):
    text = "-t 'a' \\n $(id)\nkill 你好"
    assert {emu.sms("+1 (555) 010-0199", text).status, emu.notify(text, title="Shop").status} == {"done"}
    assert sim.state()["notifications"] == [["+15550100199", text], ["Shop", text]]
    sim.configure(android=9)
    assert emu.notify("a").error.code == "unsupported"


@pytest.mark.parametrize("text", ["Your code is 2500", "Your verification code is", "验证码 2500"])
def test_a_made_up_code_does_not_reach_the_inbox_unasked(emu, sim, text):
    answer(emu.sms("1", text), yes=False)
    assert (emu.sms("1", text).status, emu.notify(text).status, changes(sim)) == ("refused", "pending", [])


def test_once_approved_it_is_a_code_like_any_other(cli, phone, emu):
    approved(emu.sms, "5550100", "Your code is 482913")
    assert "482913" not in do(cli, "trace --json").out
    assert do(cli, "otp --json").json == {"code": "482913"}


def test_a_card_number_is_not_put_on_the_phone_by_a_message(emu, sim):
    tries = [emu.sms("1", "4111 1111 1111 1111"), emu.notify("a", title="4111111111111111")]
    assert ({each.error.code for each in tries}, changes(sim)) == ({"forbidden_number"}, [])


def said(result):
    return [line.partition(": ")[2] for line in result.value["output"].splitlines()]


def test_the_log_by_tag_priority_and_app(emu, sim):
    on_phone(f"log -p d -t Cart one; log -p e -t Cart two; log -p e -t Net --as {SHOP} three; log -t Net four")
    assert said(emu.logcat("Cart:d")) == ["one", "two"]
    assert said(emu.logcat(["*:E"])) == said(emu.logcat("Cart:W, Net:E")) == ["two", "three"]
    assert said(emu.logcat(package=SHOP)) == ["three"]
    last = emu.logcat(lines=1)
    assert (said(last), last.value["cut"], last.notes) == (
        ["four"],
        True,
        ["The log was cut to the last 1 of its 4 lines."],
    )


def test_a_long_log_is_capped_from_its_start(emu, sim):
    on_phone(f"for n in $(seq 40); do log {'x' * 1000} $n; done")
    value = emu.logcat().value
    assert (len(value["output"]) <= 32_000, value["cut"], value["output"][-3:]) == (True, True, " 40")


def test_the_log_and_the_shell_hide_secrets_and_codes(emu, sim, secret, policy):
    policy('mode = "autonomous"')
    sim.sms("Bank", "Your code is 482913")
    on_phone(f"log {secret}; log got 482913; log Your verification code is 771204")
    assert said(emu.logcat()) == ["[secret pin]", "got [one-time code]", "Your verification code is [one-time code]"]
    output = emu.shell("logcat -d").value["output"]
    assert (secret in output, "482913" in output, "[secret pin]" in output) == (False, False, True)


def test_the_log_leaves_out_blocked_apps(phone, emu, sim, policy):
    policy(f'blocked_apps = ["{BANK}", "com.android.settings"]')
    for app in (BANK, "com.android.settings", SHOP):
        on_phone(f"am start -n {app}/.Main; log --as {app} from {app.rpartition('.')[2]}")
    assert said(emu.logcat()) == [f"Displayed {SHOP}/.Main", "onResume", "from shop"]
    assert emu.logcat(package=BANK).error.code == "app_blocked"
    phone.narrow(apps=[SHOP])
    assert said(emu.logcat()) == ["onResume", "from shop"]


def test_a_log_that_cannot_be_read_or_attributed_is_not_shown_as_empty(emu, sim):
    sim.fault("denied", "logcat", times=1)
    assert emu.logcat().error.code == "device_error"
    sim.configure(android=7)
    assert emu.logcat().error.code == "unsupported"


@pytest.mark.usefixtures("named_roots")
def test_a_video_is_asked_for_finished_fetched_and_cleared_away(emu, sim, work):
    assert (emu.record_stop("a.mp4").status, emu.record_start().status, changes(sim)) == ("failed", "pending", [])
    approved(emu.record_start)
    assert (emu.record_start().status, emu.record_stop("../a.mp4").status) == ("failed", "refused")
    assert emu.pull("/data/local/tmp/phonewright-video.mp4", "a.mp4").status == "refused"
    assert (sim.state()["recording"], emu.record_stop("a.mp4").status) == (True, "done")
    assert ((work / "a.mp4").read_bytes()[-4:], on_phone("ls /data/local/tmp")) == (b"moov", "")


@pytest.mark.parametrize("sight", ["secret", "code", "blocked app", "takeover"])
def test_a_private_video_is_not_kept_unasked_in_any_mode(
    cli, phone, emu, sim, work, secret, policy, named_roots, sight
):
    policy(f'{named_roots}mode = "autonomous"')
    emu.record_start()
    if sight == "secret":
        phone.open_app(BANK), phone.type_secret("pin", label="PIN")
    elif sight == "code":
        sim.sms("Bank", "Your code is 482913")
    elif sight == "takeover":
        do(cli, "takeover", "handback")
    else:
        phone.tap("Settings")
    phone.key("home")
    assert (emu.record_stop("a.mp4").status, emu.record_stop().status) == ("pending", "pending")
    assert emu.record_stop(discard=True).status == "done"
    assert (list(work.iterdir()), on_phone("ls /data/local/tmp /sdcard | grep mp4")) == ([], "")


def test_without_a_file_the_video_stays_on_the_phone(emu, sim, policy):
    policy('mode = "autonomous"')
    sim.fault("no_encoder", times=1)
    refusal = emu.record_start()
    assert (refusal.status, "codec" in refusal.message, emu.record_start().status) == ("failed", True, "done")
    assert on_phone(f"tail -c 4 {emu.record_stop().value['remote']}") == "moov"


def test_an_emoji_in_a_text_arrives_whole_and_too_long_a_line_is_not_sent(emu, sim):
    text = "Café 🙂 \\ud83d 你好"
    assert (emu.sms("5550100", text).status, sim.state()["messages"][-1]) == ("done", ["5550100", text])
    too_long = emu.sms("5550100", "🙂" * 400)
    assert (too_long.status, too_long.touched, sim.state()["messages"][-1][1]) == ("failed", False, text)
