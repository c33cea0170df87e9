"""`connect-info --install` and `--uninstall`, on settings files as people keep them."""

import json
import os
import stat
import sys
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.cli import do

from phonewright.server.clients.json_text import JsonText
from phonewright.server.clients.table import CLIENTS

pytestmark = pytest.mark.usefixtures("user_folder")

PLACES = {
    "claude": (".claude.json", "mcpServers", ".claude/skills"),
    "cursor": (".cursor/mcp.json", "mcpServers", ".cursor/skills"),
    "codex": (".codex/config.toml", "mcp_servers", ".agents/skills"),
    "gemini": (".gemini/settings.json", "mcpServers", ".agents/skills"),
    "vscode": (".config/Code/User/mcp.json", "servers", ".copilot/skills"),
}
ARGS = ["-P", "-m", "phonewright", "mcp"]
COMMENTED = """// My servers
{
\t"inputs": [], /* none } yet */
\t"servers": {
\t\t// "phone": {"command": "old"},
\t\t"docs": {"url": "https://example.com//a/*b*/", "headers": {"Key": "s3cret,}"},}, // at work
\t},
}
"""
TOML = '''# My settings
model = "big"   # for now
notes = """
[mcp_servers.phone]
"""

[mcp_servers.docs]
command = "docs"
args = [
  "s3cret", # the key
]

# Trusted
[projects."/home/zoë/a=b"]
trust_level = "trusted"
'''
KEPT = {
    "comments": ("vscode", COMMENTED),
    "windows": ("vscode", "\ufeff" + COMMENTED.replace("\n", "\r\n")),
    "one-line": ("claude", '{"key":"s3cret","mcpServers":{"docs":{"command":"docs"}},"n":1.10}'),
    "no-section": ("gemini", '{\n    "theme": "Süß \\u00e9" // dark\n}'),
    "empty-section": ("cursor", '{\n  "mcpServers": {}\n}\n'),
    "empty-object": ("cursor", "{}"),
    "a-projects-own": ("claude", '{\n  "projects": {"/a": {"mcpServers": {"phone": {"command": "x"}}}}\n}\n'),
    "toml": ("codex", TOML),
    "toml-windows": ("codex", "\ufeff" + TOML.replace("\n", "\r\n")),
    "toml-no-last-newline": ("codex", TOML.rstrip()),
    "toml-dotted": ("codex", 'mcp_servers.docs.command = "docs"\n'),
    "toml-empty": ("codex", ""),
}
REFUSED = {
    "cut-short": ("cursor", b'{\n"mcpServers": {\n', "line 3"),
    "a-list": ("cursor", b"[1]", "not a JSON object"),
    "servers-in-a-list": ("cursor", b'{"mcpServers": [{"name": "a"}]}', "by name"),
    "twice": ("cursor", b'{"mcpServers": {},\n"mcpServers": {}}', "twice"),
    "utf-16": ("cursor", "{}".encode("utf-16"), "UTF-8"),
    "claude-comment": ("claude", b"{\n// mine\n}", "line 2 has a comment"),
    "gemini-comma": ("gemini", b'{\n"a": 1,\n}', "line 2 has a trailing comma"),
    "another-phone": ("cursor", b'{"mcpServers": {"phone": {"command": "voip", "args": ["mcp"]}}}', "--name"),
    "another-over-http": ("codex", b'[mcp_servers.phone]\nurl = "https://example.com/mcp"\n', "--name"),
    "bad-toml": ("codex", b"\nmodel = big\n", "line 2"),
    "closed-table": ("codex", b'mcp_servers = { docs = { command = "docs" } }\n', "a table of its own"),
}


def saved(client, content):
    file = CLIENTS[client].settings_file()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def servers(client):
    known = CLIENTS[client]
    return known.format.parse(known.settings_file().read_text(encoding="utf-8-sig"))[known.section]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("client", PLACES)
def test_each_client_is_set_up_where_it_looks_once_and_can_be_undone(client, cli, user_folder, home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    file, section, skills = PLACES[client]
    assert "phonewright" in do(cli, f"connect-info --install {client} --dry-run").out
    assert files_in(user_folder) == {}
    said = do(cli, f"connect-info --install {client} --device sim").out
    written = files_in(user_folder)
    assert written.keys() == {user_folder / file, user_folder / skills / "phonewright" / "SKILL.md"}
    assert all(str(path) in said for path in written)
    entry = (tomllib if client == "codex" else json).loads(written[user_folder / file].decode())[section]["phone"]
    assert (entry["command"], entry["args"]) == (sys.executable, ARGS)
    assert (entry["env"]["PHONEWRIGHT_HOME"], entry["env"]["ANDROID_SERIAL"]) == (str(home), "sim")
    assert do(cli, f"connect-info {client} --install --device sim --json").json["changes"] == []
    assert files_in(user_folder) == written
    do(cli, f"connect-info --uninstall {client}")
    assert files_in(user_folder) == {}
    assert "nothing to take out" in do(cli, f"connect-info --uninstall {client}").out


@pytest.mark.parametrize(
    ("client", "variable", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("codex", "CODEX_HOME", "config.toml"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("vscode", "VSCODE_PORTABLE", "user-data/User/mcp.json"),
    ],
)
def test_a_client_that_was_moved_is_followed(client, variable, file, cli, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    do(cli, f"connect-info --install {client}")
    assert "phonewright" in (tmp_path / "moved" / file).read_text()


@pytest.mark.parametrize(
    ("system", "folder"), [("darwin", "Library/Application Support"), ("win32", "AppData/Roaming")]
)
def test_vs_code_on_other_systems(system, folder, user_folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        assert CLIENTS["vscode"].settings_file() == user_folder / folder / "Code/User/mcp.json"


@pytest.mark.parametrize("case", KEPT)
def test_every_other_byte_is_kept_and_none_is_shown(case, cli):
    client, text = KEPT[case]
    file = saved(client, text)
    assert "s3cret" not in do(cli, f"connect-info --install {client}", f"connect-info --install {client} -d sim").out
    assert servers(client)["phone"]["env"]["ANDROID_SERIAL"] == "sim"
    after = file.read_bytes().decode()
    rest = iter(after)
    assert all(character in rest for character in text)
    assert after.count("\r\n") in (0, after.count("\n"))
    do(cli, f"connect-info --uninstall {client}")
    assert file.read_bytes() == text.encode()


@pytest.mark.parametrize("text", ["", " \n", "\ufeff", "// none yet", '{"servers": null}', "{ // none\n}"])
def test_a_file_with_no_settings_yet(text, cli):
    file = saved("vscode", text)
    do(cli, "connect-info --install vscode")
    assert servers("vscode")["phone"]["args"] == ARGS
    do(cli, "connect-info --uninstall vscode")
    assert "phone" not in file.read_text() and ("// none" in file.read_text()) == ("// none" in text)


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_that_cannot_be_kept_whole_is_left_alone(case, cli, user_folder):
    client, content, why = REFUSED[case]
    file = saved(client, content)
    ran = cli("connect-info", "--install", client)
    assert ran.code == 2 and why in ran.err and str(file) in ran.err
    cli("connect-info", "--uninstall", client)
    assert files_in(user_folder) == {file: content}


def test_another_name_sits_beside_a_server_of_the_same_name(cli):
    file = saved("cursor", before := REFUSED["another-phone"][1])
    do(cli, "connect-info --install cursor --name mine")
    assert [each["command"] for each in servers("cursor").values()] == ["voip", sys.executable]
    assert "--name mine" in do(cli, "connect-info --uninstall cursor").out
    assert list(CLIENTS["cursor"].skills_folder().iterdir())
    do(cli, "connect-info --uninstall cursor --name mine")
    assert (file.read_bytes(), list(CLIENTS["cursor"].skills_folder().iterdir())) == (before, [])


@pytest.mark.parametrize(
    ("client", "text"),
    [
        (
            "cursor",
            '{"mcpServers": {"phone": {\n"command": "/a/phonewright", // mine\n"args": ["mcp", "--mode", "observe"],\n'
            '"timeout": 9, "env": {"PHONEWRIGHT_ONLY_APP": "a.b", "ANDROID_SERIAL": "sim"}}}}',
        ),
        (
            "codex",
            '[mcp_servers.phone]\n# mine\ncommand = "uvx"\nargs = ["phonewright", "mcp", "--mode", "observe"]\n'
            'timeout = 9\n\n[mcp_servers.phone.env]\nPHONEWRIGHT_ONLY_APP = "a.b"\nANDROID_SERIAL = "sim"\n',
        ),
        (
            "codex",
            '[mcp_servers]\n# mine\nphone = { command = "phonewright", args = ["mcp", "--mode", "observe"], '
            'timeout = 9, env = { PHONEWRIGHT_ONLY_APP = "a.b", ANDROID_SERIAL = "sim" } }\n',
        ),
    ],
)
def test_a_second_install_keeps_the_limits_that_the_user_added(client, text, cli):
    file = saved(client, text)
    do(cli, f"connect-info --install {client}")
    entry = servers(client)["phone"]
    assert (entry["command"], entry["args"], entry["timeout"]) == (sys.executable, [*ARGS, "--mode", "observe"], 9)
    assert (entry["env"]["PHONEWRIGHT_ONLY_APP"], entry["env"]["ANDROID_SERIAL"]) == ("a.b", "sim")
    assert "mine" in file.read_text()
    assert "would not hold" in cli("connect-info", "--install", client, "--http").err


def test_an_uninstall_keeps_what_was_added_since(cli):
    do(cli, "connect-info --install codex")
    file = CLIENTS["codex"].settings_file()
    file.write_text(f"{file.read_text()}\n[mcp_servers.phone.tools.a]\nb = 1\n\n# Later\n[later]\nc = nan\n")
    do(cli, "connect-info --uninstall codex")
    assert file.read_text().lstrip() == "# Later\n[later]\nc = nan\n"


@pytest.mark.skipif(os.name == "nt", reason="links and modes differ")
def test_a_link_stays_a_link_and_a_read_only_file_is_refused(cli, tmp_path, user_folder):
    (real := tmp_path / "dotfiles.json").write_text("{}")
    (link := user_folder / ".claude.json").symlink_to(real)
    real.chmod(0o444)
    assert "read-only" in cli("connect-info", "--install", "claude").err
    assert files_in(user_folder) == {link: b"{}"}
    real.chmod(0o644)
    do(cli, "connect-info --install claude")
    assert (link.is_symlink(), "phone" in real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, True, 0o644)
    do(cli, "connect-info --install claude --http")
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


@pytest.mark.parametrize(("client", "key"), [("gemini", "headers"), ("codex", "http_headers")])
def test_over_http_a_second_install_takes_up_a_new_token_and_address(client, key, cli):
    do(cli, f"connect-info --install {client}", f"connect-info --install {client} --http")
    token = do(cli, "token agent --rotate").out.strip()
    do(cli, f"connect-info --install {client} --url https://phone.example.com")
    entry = servers(client)["phone"]
    assert (entry["url"], entry[key]) == ("https://phone.example.com/mcp", {"Authorization": f"Bearer {token}"})
    assert "command" not in entry


def test_a_skill_that_two_clients_share_goes_with_the_last(cli, user_folder):
    do(cli, "connect-info --install codex", "connect-info --install gemini", "connect-info --uninstall codex")
    assert {path.name for path in files_in(user_folder)} == {"settings.json", "SKILL.md"}
    do(cli, "connect-info --uninstall gemini")
    assert files_in(user_folder) == {}


def test_a_skill_that_was_edited_stays(cli):
    do(cli, "connect-info --install claude")
    file = CLIENTS["claude"].skills_folder() / "phonewright" / "SKILL.md"
    do(cli, "connect-info --install claude --device sim")
    assert "ANDROID_SERIAL=sim" in file.read_text()
    file.write_text(edited := file.read_text().replace("## Rules", "## My rules"))
    for option in ("--install", "--uninstall"):
        assert "edited" in do(cli, f"connect-info {option} claude").out
        assert file.read_text() == edited


@pytest.mark.parametrize(
    "line",
    ["--install", "--install hermes", "--install --uninstall claude", "claude --dry-run", "--install codex --name a.b"],
)
def test_options_that_make_no_sense_change_nothing(line, cli, user_folder):
    assert (cli("connect-info", *line.split()).code, files_in(user_folder)) == (2, {})


GAP = st.sampled_from(["", " ", "\n", "\r\n  ", ' // a, } "\n', "/* {,\n */"])


@settings(max_examples=150)
@given(st.lists(GAP, min_size=16, max_size=16), st.integers(0, 3), st.booleans(), st.sampled_from("abcd"))
def test_json_can_be_edited_with_comments_anywhere(gaps, count, has_trailing_comma, key):
    gap = iter(gaps).__next__
    before = {name: [name, "//,}"] for name in "abc"[:count]}
    members = [f'{gap()}"{name}"{gap()}:{gap()}{json.dumps(value)}{gap()}' for name, value in before.items()]
    text = f"{gap()}{{{','.join(members)}{',' if members and has_trailing_comma else ''}{gap()}}}{gap()}"
    editor = JsonText()
    added = editor.put(text, (key,), {"new": 1})
    assert editor.parse(added) == before | {key: {"new": 1}}
    assert editor.parse(editor.drop(added, (key,))) == {name: each for name, each in before.items() if name != key}
    assert [added.count(comment) for comment in ("// a", "/* {")] == [text.count(each) for each in ("// a", "/* {")]
