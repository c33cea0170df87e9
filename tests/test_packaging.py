"""The demo, from the checkout and from an installed copy that is far from it."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import ROOT, need
from support.cli import BANK, PROGRAM
from support.server import BANK_STEPS, PIN, TRANSFER, transfers
from support.typescript import typescript_client

pytestmark = pytest.mark.outside

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
# With the build tool at hand, nothing is downloaded.
BUILD = ["--no-deps", *(["--no-build-isolation", "--no-index"] if find_spec("hatchling") else [])]


def run(*command, **options):
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", **{"input": ""} | options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran


def check_demo(ran):
    facts = json.loads(ran.stdout)
    assert (facts["status"], facts["claimed_days"], facts["card_field"]) == ("done", [1, 2], "")
    assert facts["transfers"] == [{"to": "Landlord", "amount": "900.00"}]
    assert facts["replay_tree_reads"] <= facts["replay_actions"] + 1
    assert all(shown in ran.stderr for shown in ('tap("Claim")', 'type_secret("bank_pin"', "pending", "refused"))


def install(source, folder):
    """A new environment that has Phonewright from `source`, and borrows only its dependencies from this one."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    python = shutil.which("python", path=paths["scripts"])
    # A folder that is named here is searched, but its own .pth files, such as the checkout's, are not read.
    borrowed = Path(paths["purelib"], "borrowed.pth")
    borrowed.write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    run(python, *PIP[1:], "install", "--ignore-installed", "--no-compile", *BUILD, source)
    found = run(python, "-c", "import phonewright; print(phonewright.__file__)", cwd=folder).stdout.strip()
    assert Path(found).resolve().is_relative_to(folder.resolve())
    # The sandbox's worker is a program that is installed beside Python.
    path = os.pathsep.join([paths["scripts"], sysconfig.get_path("scripts"), os.environ["PATH"]])
    program = shutil.which("phonewright", path=paths["scripts"])
    return lambda *arguments, **more: run(program, *arguments, cwd=folder, env=os.environ | {"PATH": path}, **more)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(*PIP, "wheel", *BUILD, "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_demo_leaves_the_owners_home_and_settings_alone(tmp_path):
    settings = {"ANDROID_SERIAL": "R58M123", "PHONEWRIGHT_FIND_TIMEOUT": "nonsense", "TMPDIR": str(tmp_path)}
    check_demo(run(*PROGRAM, "demo", "--json", cwd=tmp_path, env=os.environ | settings))
    assert list(tmp_path.iterdir()) == []


def test_the_wheel_holds_every_file_of_the_package_and_the_licence(wheel):
    source = ROOT / "src"
    files = {path.relative_to(source).as_posix() for path in (source / "phonewright").rglob("*") if path.is_file()}
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    assert {name for name in files if "__pycache__" not in name} == {n for n in names if ".dist-info/" not in n}
    assert any(name.endswith("/LICENSE") for name in names)


def test_the_demo_runs_from_a_wheel(wheel, tmp_path):
    check_demo(install(wheel, tmp_path / "env")("demo", "--json"))


def test_a_fresh_install_and_one_command_let_the_typescript_client_pay_in_six_calls(wheel, sim, user_folder, tmp_path):
    program = install(wheel, tmp_path / "env")
    program("secret", "set", "bank_pin", "--app", BANK, input=PIN)
    program("connect-info", "--install", "claude", "--device", "sim")
    # The client starts the server in the user's project.
    (project := tmp_path / "project").mkdir()
    (project / "secrets.py").write_text("raise SystemExit")
    with typescript_client(user_folder / ".claude.json", cwd=project) as client:
        assert "bank_pin" in client.call("phone_secrets").text
        answer = client.call("phone_batch", steps=BANK_STEPS)
        while answer.facts["status"] == "pending":
            assert transfers(sim) == []
            program("approve", request := answer.facts["approval_id"])
            answer = client.call("phone_wait_for_approval", id=request, proceed=True)
    assert answer.text.startswith("done") and "Transfer sent" in answer.text
    assert transfers(sim) == [TRANSFER] and len(client.answers) <= 6
    assert PIN not in str(client.answers)


def test_the_demo_runs_from_a_git_url(tmp_path):
    need(shutil.which("git"), "git is not installed")
    # A repository of its own, so that what is tested is the working tree, less whatever git ignores.
    clone = tmp_path / "repository"
    shutil.copytree(ROOT / "src", clone / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, clone)
    clean = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    clean |= {"GIT_CONFIG_GLOBAL": os.devnull}
    for words in ("init", "add .", "-c user.name=Test -c user.email=test@example.com commit -m Test"):
        run("git", *words.split(), cwd=clone, env=clean)
    check_demo(install(f"git+{clone.as_uri()}", tmp_path / "env")("demo", "--json"))
