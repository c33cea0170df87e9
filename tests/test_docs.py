"""The docs name only what exists, leave no command or setting out, and their examples run."""

import re
import shlex
import shutil

import pytest
from support import ROOT
from support.cli import BANK, commands, do, install, shop
from support.examples import EXAMPLES, install_examples
from support.fake_model import calls, finishes, scripted
from support.several_phones import CLAIM

from phonewright import connect
from phonewright.actions.verbs import routine_verbs
from phonewright.config import Settings
from phonewright.errors import EXIT_CODES, PhonewrightError

# An example may set up a coding agent.
pytestmark = pytest.mark.usefixtures("user_folder")

PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]
}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def mentions(text):
    """The words after each `phonewright` that starts a command, in a block or within a line."""
    in_blocks = [line for kind, block in FENCE.findall(text) if kind != "python" for line in block.splitlines()]
    for line in [*in_blocks, *re.findall(r"`([^`]+)`", FENCE.sub("", text))]:
        if found := re.search(r"(?:^|[$|;&] +)phonewright +(.*)", line):
            yield shlex.split(re.split(r" [|>&] ", found[1])[0], comments=True)


def complaint(words, known):
    """What is wrong with a command line, of which only the start may be given."""
    path, words = (), iter(words)
    for word in words:
        command = known[path]
        options = {flag: each for each in command.params for flag in [*each.opts, *each.secondary_opts]}
        if word in ("--", "--help", "COMMAND", "..."):
            break
        if re.match("--?[a-z]", word):
            if (option := options.get(word.partition("=")[0])) is None:
                return f"{' '.join(path)} has no {word}"
            if not option.is_flag and "=" not in word:
                next(words, None)
        elif hasattr(command, "commands"):
            if (*path, word) not in known:
                return f"there is no command {' '.join((*path, word))}"
            path = (*path, word)
    return None


def test_every_command_that_is_shown_exists_with_its_options():
    known = commands()
    assert complaint(["routine", "fly"], known)
    assert complaint(["tap", "--txet", "OK"], known)
    shown = [(page, words) for page, text in PAGES.items() for words in mentions(text)]
    assert len(shown) > 50
    assert [(page, wrong) for page, words in shown if (wrong := complaint(words, known))] == []


def headings(text):
    """Each heading's anchor, level and offset. A comment in a block of code is no heading."""
    blanked = FENCE.sub(lambda block: " " * len(block[0]), text)
    return [
        (re.sub(r"[^\w -]", "", found[2].lower()).replace(" ", "-"), len(found[1]), found.start())
        for found in re.finditer(r"^(#+) (.*)", blanked, re.M)
    ]


def anchors(text):
    return [anchor for anchor, _, _ in headings(text)]


def text_at(place):
    """The text of `docs/PAGE.md`, or of `docs/PAGE.md#ANCHOR` with its subsections."""
    page, _, wanted = place.partition("#")
    text = PAGES[page]
    if not wanted:
        return text
    [(level, start)] = [(level, at) for anchor, level, at in headings(text) if anchor == wanted]
    ends = [at for _, depth, at in headings(text) if at > start and depth <= level]
    return text[start : min(ends, default=len(text))]


@pytest.mark.parametrize("page", sorted(PAGES))
def test_no_two_headings_share_an_anchor(page):
    found = anchors(PAGES[page])
    assert sorted(found) == sorted(set(found))


@pytest.mark.parametrize("page", sorted(PAGES))
def test_every_link_resolves(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCE.sub("", PAGES[page])):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target.read_text(encoding="utf-8")), link


def test_the_readme_lists_every_page():
    assert [page for page in PAGES if page.startswith("docs/") and f"({page})" not in PAGES["README.md"]] == []


def test_the_reference_names_every_command_verb_error_code_and_setting():
    def family(kind):
        return [each for child in kind.__subclasses__() for each in [child, *family(child)]]

    variables = [
        field.validation_alias or f"PHONEWRIGHT_{name.upper()}" for name, field in Settings.model_fields.items()
    ]
    codes = {kind.code for kind in family(PhonewrightError)} - {PhonewrightError.code}
    names = {words[0] for words in commands() if words} | {*routine_verbs(), *variables, *codes}
    assert sorted(name for name in names if f"`{name}`" not in PAGES["docs/reference.md"]) == []


def example(place, kind):
    return next(block for each, block in FENCE.findall(text_at(place)) if each == kind)


def follow(place, cli, *, typed=None, instead=None):
    """Run a page's or a section's examples in order. A comment may name the status, and ID is the request that waits.

    By the words that a command starts with, `typed` gives its standard input, and `instead` what to run in its place.
    """

    def given(table, command, default):
        return next((value for start, value in (table or {}).items() if command.startswith(start)), default)

    for kind, block in FENCE.findall(text_at(place)):
        # The other Python is routines, which a test saves itself.
        if kind == "python" and "import phonewright" in block:
            exec(block, {})
        for line in re.findall("^phonewright (.*)", block, re.M) if kind == "sh" else ():
            if not (words := shlex.split(given(instead, line, line), comments=True)):
                continue
            # With no terminal, nobody can be asked.
            words += ["--yes"] * bool(re.search("# .*asks( first)?$", line))
            words = [do(cli, "approvals --json").json[-1]["id"] if word == "ID" else word for word in words]
            ran = cli(*words, stdin=given(typed, line, ""))
            status = re.search(rf"# ({'|'.join(EXIT_CODES)})\b", line)
            assert ran.code == EXIT_CODES[status[1] if status else "done"], f"{line}\n{ran.err}"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The reader's working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_guide_can_be_followed(cli, sim, folder):
    (folder / "steps.json").write_text(example("docs/guide.md", "json"), encoding="utf-8")
    follow("docs/guide.md", cli)
    assert {fact: shop(sim)[fact] for fact in ("basket", "orders", "claimed_days", "query")} == {
        "basket": ["Mint tea", "Honey tea", "Green tea"],
        "orders": ["Honey tea"],
        "claimed_days": [1, 2],
        "query": "cocoa",
    }


def test_the_simulators_section_can_be_followed_and_lists_every_setting(cli, sim):
    follow("docs/phones.md#the-simulator", cli)
    first_cells = "".join(re.findall(r"^\|[^|]*", text_at("docs/phones.md#the-simulator"), re.M))
    assert [name for name in sim.state()["build"] if f"`{name}`" not in first_cells] == []


def test_the_readme_can_be_followed(cli, sim):
    passphrase = dict.fromkeys(["passphrase set", "panel-link"], "correct horse\n")
    follow("README.md", cli, typed=passphrase, instead={"serve": "", "doctor --self-test": ""})
    assert (sim.state()["counts"]["tree_reads"] > 0, sim.inputs()) == (True, [])


def test_the_safety_page_can_be_followed(cli, sim, hook):
    do(cli, "notify clear")
    typed = {
        "secret set bank_pin": "7391",
        "secret set bank_totp": "JBSWY3DPEHPK3PXP",
        "notify add": hook.url,
        "passphrase": "correct horse\n",
    }
    follow("docs/safety.md", cli, typed=typed, instead={"inbox mail": ""})
    assert sim.state()["apps"][BANK]["transfers"] == [{"to": "Dana", "amount": "25.00"}]
    assert len(hook.notices) == 1


def test_the_routines_page_can_be_followed(cli, sim, folder):
    (folder / "claim.py").write_text(example("docs/routines.md#writing-a-routine", "python"), encoding="utf-8")
    follow("docs/routines.md#writing-a-routine", cli)
    assert (shop(sim)["claimed_days"], (folder / "report.xml").exists()) == ([1, 2], True)


def test_the_testing_section_can_be_followed(cli, sim, folder):
    (folder / "claim.py").write_text(example("docs/routines.md#writing-a-routine", "python"), encoding="utf-8")
    follow("docs/routines.md#testing-an-app", cli)
    assert (shop(sim)["claimed_days"], (folder / "report.html").exists()) == ([1], True)
    sim.reset()
    exec(example("docs/routines.md#with-pytest", "python"), defined := {})
    with connect() as phone:
        defined["test_the_reward_can_be_claimed_once"](phone)
    assert shop(sim)["claimed_days"] == [1]


def test_the_rows_section_can_be_followed(cli, sim, folder):
    install_examples(cli, "pay", "balance")
    shutil.copy(EXAMPLES / "payments.csv", folder)
    follow("docs/routines.md#rows-in-and-values-out", cli)
    assert len(sim.state()["apps"][BANK]["transfers"]) == 3


def test_the_images_section_can_be_followed(cli, sim, folder):
    (folder / "stars.py").write_text(example("docs/routines.md#images", "python"), encoding="utf-8")
    follow("docs/routines.md#images", cli)
    assert sim.state()["apps"]["com.example.arcade"]["playing"]


@pytest.mark.usefixtures("in_person")
def test_the_schedules_section_can_be_followed(cli, sim):
    for name in ("daily-claim", "top-up", "balance"):
        install(cli, f'PARAMS = {{"amount": 5}}\n{CLAIM}', name)
    typed = {"schedule pin set": "2468"}
    follow("docs/routines.md#schedules", cli, typed=typed, instead={"schedule run": "schedule list"})
    listed = do(cli, "schedule list --json").json
    assert [(each["routine"], each["paused"]) for each in listed] == [
        ("daily-claim", False),
        ("top-up", True),
        ("balance", False),
        ("balance", False),
        ("top-up", False),
        ("top-up", False),
    ]


def test_the_coding_agents_section_can_be_followed(cli, user_folder):
    follow("docs/agents.md#coding-agents", cli)
    assert [path.name for path in user_folder.rglob("*")] == [".claude", "skills"]


def test_the_built_in_agents_section_can_be_followed(cli, sim, device, monkeypatch):
    with scripted(device) as model:
        monkeypatch.setenv("PHONEWRIGHT_BASE_URL", model.url)
        monkeypatch.setenv("PHONEWRIGHT_MODEL", "a-general-model")
        model.will(
            calls("phone_open_app", app="Shop"),
            calls("phone_type_text", text="coffee", selector={"label": "Search the shop"}),
            calls("phone_key", key="enter"),
            finishes(evidence="Search results"),
        )
        follow("docs/agents.md#the-built-in-agent", cli)
    assert (len(model.requests), shop(sim)["query"]) == (4, "tea")


@pytest.mark.parametrize(("anchor", "serial"), [("iphones", "ios:sim"), ("harmonyos", "hdc:sim")])
def test_the_other_phones_sections_can_be_followed(cli, sim, anchor, serial):
    do(cli, f"sim reset --device {serial}")
    follow(f"docs/phones.md#{anchor}", cli)
    assert "40211873" in do(cli, f"sim state --device {serial} --json").json["fields"].values()


def test_the_care_section_can_be_followed(cli, sim):
    follow("docs/phones.md#device-care", cli)
    assert sim.state()["packages"]["com.example.arcade"]["policy"] == 1


def test_the_toolbox_section_can_be_followed(cli, sim, folder, monkeypatch):
    (work := folder / "work").mkdir()
    monkeypatch.chdir(work)
    follow("docs/emulators.md#the-toolbox", cli)
    assert sorted(path.name for path in work.iterdir()) == ["claimed.png", "going-home.mp4"]
    assert "com.example.arcade" not in sim.state()["packages"]
    assert sim.state()["hardware"]["battery_level"] == 15


@pytest.mark.parametrize("place", ["README.md", "docs/reference.md#selectors", "docs/phones.md#the-scan"])
def test_the_output_that_is_shown_is_what_is_printed(cli, sim, place):
    examples = example(place, "console").split("$ phonewright ")[1:]
    assert examples
    for each in examples:
        line, _, shown = each.partition("\n")
        ran = cli(*shlex.split(line))
        assert re.fullmatch(".*".join(map(re.escape, shown.split("...\n"))), ran.err + ran.out, re.S), line
