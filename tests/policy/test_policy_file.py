import pytest

from phonewright.errors import BadPolicy, Refused
from phonewright.policy.file import load_policy
from phonewright.policy.rules import Policy, Restriction, Rules


def test_with_no_file_the_mode_is_guarded_and_settings_is_blocked(home):
    policy = load_policy(home)
    assert (policy.mode, policy.ask_before_apps, policy.reveal_codes) == ("guarded", False, False)
    assert (policy.idle_minutes, policy.app_wait_seconds) == (20, 120)
    assert Rules(policy).blocks("com.android.settings")


def test_the_template_states_the_defaults_and_overwrites_nothing(cli, home, policy):
    assert cli("policy", "init").code == 0
    assert load_policy(home) == Policy()
    template = (home / "policy.toml").read_text()
    assert [key for key in Policy.model_fields if key not in template] == []
    policy('mode = "observe"')
    assert cli("policy", "init").code == 2
    assert load_policy(home).mode == "observe"


def test_what_is_shown_can_be_saved_as_the_policy(cli, home, policy):
    policy('only_apps = ["com.example.*"]\nidle_minutes = 7.5\n[risk]\nrisky = ["打赏"]')
    before = load_policy(home)
    policy(cli("policy").out)
    assert load_policy(home) == before


def test_a_file_as_people_type_it_is_read(home, policy):
    policy('\ufeffMode = " Observe"\r\nblocked-apps = "Com.Example.Bank"\r\nlink_schemes = ["GEO:"]\r\n')
    assert load_policy(home) == Policy(mode="observe", blocked_apps=("com.example.bank",), link_schemes=("geo",))


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ('blocked_aps = ["a.b"]', 2, "did you mean blocked_apps"),
        ("zzz = 1", 2, "the keys are mode,"),
        ('[policy]\nmode = "observe"', 2, "there is no key policy"),
        ('[risk]\nriksy = ["tip"]', 3, "did you mean risky"),
        ('[risk]\nmode = "observe"', 3, "belongs above the [risk] heading"),
        ('risky = ["tip"]', 2, "belongs under a [risk] heading"),
        ('mode = "obsreve"', 2, "'observe', 'guarded' or 'autonomous'"),
        ("mode = observe", 2, "mode: invalid value"),
        ("mode = “observe”", 2, "straight quotes"),
        ('mode\u00a0= "observe"', 2, "U+00A0"),
        ('mode = "observe"\nMode = "autonomous"', 3, "set twice"),
        ('mode = "observe"\nmode = "autonomous"\n', 3, "overwrite"),
        ('blocked_apps = [\n"a.b",\n"Settings",\n]', 4, "not a package name"),
        ('blocked_apps = ["a.b, c.d"]', 2, "not a package name"),
        ('blocked_apps = ["a.b"\n\n', 2, "blocked_apps: unclosed array"),
        ('blocked_apps = [\n"a.b"\n"c.d",\n]', 4, "blocked_apps: "),
        ('only_apps = ["a.b",\nmode = "observe"', 3, "only_apps: "),
        ('mode: "observe"', 2, "mode: expected '='"),
        ('link_schemes = ["tel, sms"]', 2, "not a scheme"),
        ('max_actions = "50"', 2, "whole number, written without quotes"),
        ("max_actions = 0", 2, "greater than 0"),
        ("max_minutes = inf", 2, "finite"),
        ('reveal_codes = "maybe"', 2, "reveal_codes is true or false"),
        ('[risk]\nrisky = "tip"', 3, "is a list"),
        ("risk = 1", 2, "is a heading"),
    ],
)
def test_a_mistake_is_named_with_its_line(home, policy, text, line, says):
    policy(f"# mode = blocked_apps = risky =\n{text}")
    with pytest.raises(BadPolicy) as caught:
        load_policy(home)
    assert f"line {line}: " in caught.value.message
    assert says in caught.value.message


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(home, encoding):
    home.mkdir()
    (home / "policy.toml").write_text('# für mich\nmode = "observe"', encoding=encoding)
    with pytest.raises(BadPolicy, match=r"line 1: .*save the file as UTF-8"):
        load_policy(home)


@pytest.mark.parametrize("name", ["policy.toml", "policy.toml.txt", "policy.yaml"])
def test_a_policy_that_would_go_unread_is_not_taken_for_none(home, name):
    (home / name).mkdir(parents=True)
    with pytest.raises(BadPolicy, match=name):
        load_policy(home)


def test_a_broken_file_stops_an_open_session_until_it_is_mended(bank, sim, policy, cli):
    bank.observe()
    sim.clear_log()
    policy('mode = "guarded"\nblocked_aps = []')
    results = [
        *(bank.observe(), bank.screenshot(), bank.tap("Log in"), bank.key("home"), bank.open_app("Shop")),
        *(bank.shell("ls"), bank.wait_for_otp(enter=True), bank.batch([{"action": "key", "key": "back"}])),
    ]
    for result in results:
        assert (result.status, result.error.code, result.screen) == ("refused", "bad_policy", None)
        assert result.error.details["line"] == 2
    assert sim.commands() == []
    assert (cli("policy").code, cli("doctor").code) == (4, 1)
    policy('mode = "guarded"')
    assert bank.key("home").status == "done"


def test_the_owner_can_take_over_while_the_file_is_broken(sim, policy, cli, owned):
    policy("mode =")
    assert cli("takeover").code == 0
    assert list(owned.store.takeovers.all()) == ["sim"]


CEILING = Policy(only_apps=("com.example.*",), blocked_apps=("com.example.bank",), max_actions=10, max_minutes=5)


@pytest.mark.parametrize(
    "wish",
    [
        {"mode": "autonomous"},
        {"apps": ["com.example.bank"]},
        {"apps": ["org.other.app"]},
        {"apps": ["*"]},
        {"max_actions": 11},
        {"max_minutes": 5.5},
    ],
)
def test_a_caller_cannot_widen_the_policy(wish):
    with pytest.raises(Refused, match="never widen"):
        Rules(CEILING).check(Restriction(**wish))


def test_the_strictest_narrowing_holds():
    rules = Rules(CEILING, [Restriction(mode="observe", apps=["com.example.shop"]), Restriction(mode="autonomous")])
    assert rules.mode == "observe"
    assert [rules.excludes(app) for app in ("com.example.shop", "com.example.game", "")] == [False, True, True]
