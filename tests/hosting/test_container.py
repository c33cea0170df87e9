"""What the linters do not check, and a Docker engine would."""

import re
import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec

import pytest
import yaml
from support import ROOT, need

pytestmark = pytest.mark.outside

DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text(encoding="utf-8")
SERVICES = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text(encoding="utf-8"))["services"]


def test_only_the_server_is_published_and_only_on_loopback():
    assert {name: each.get("ports") for name, each in SERVICES.items()} == {
        "server": ["127.0.0.1:8470:8470"],
        "phone": None,
    }
    assert [name for name, each in SERVICES.items() if "network_mode" in each] == []


def test_the_home_folder_is_the_volume():
    assert SERVICES["server"]["volumes"] == ["state:" + re.search(r"PHONEWRIGHT_HOME=(\S+)", DOCKERFILE)[1]]


def test_every_line_of_the_dockerfile_is_an_instruction():
    known = "FROM COPY RUN ENV USER WORKDIR VOLUME EXPOSE HEALTHCHECK ENTRYPOINT CMD #".split()
    lines = DOCKERFILE.replace("\\\n", "").splitlines()
    assert [line for line in lines if line and line.split()[0] not in known] == []


def test_the_package_builds_from_what_dockerignore_lets_through(tmp_path):
    need(find_spec("hatchling"), "hatchling is not installed")
    context = tmp_path / "context"
    for name in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(encoding="utf-8"), re.M):
        (context / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, context / name)
    assert [name for name in re.findall(r"/checkout/(\S+)", DOCKERFILE) if not (context / name).exists()] == []
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=context, check=True)
    with zipfile.ZipFile(next(context.glob("dist/*.whl"))) as wheel:
        assert "phonewright/cli/app.py" in wheel.namelist()
