"""The skill that teaches an agent to use the phone: by commands for a coding agent, and by tools for Hermes."""

import hashlib
import shutil
import sysconfig
from collections.abc import Mapping
from importlib.resources import files

from jinja2 import StrictUndefined, Template

from phonewright.server.connect_info import PROGRAM, command_line

NAME = "phonewright"
_SEAL = "\n<!-- Phonewright updates this file until it is edited. {} -->\n"


def for_hermes() -> str:
    return _rendered(shell=False)


def for_a_shell(environment: Mapping[str, str]) -> str:
    """It names the program and its settings, since the agent's shell may otherwise reach another phone, or none."""
    script = shutil.which("phonewright", path=sysconfig.get_path("scripts"))
    program = command_line([script] if script else PROGRAM)
    variables = [f"{name}={command_line([value])}" for name, value in environment.items()]
    return _sealed(_rendered(shell=True, program=program, variables=variables))


def is_unedited(text: str) -> bool:
    text = text.replace("\r\n", "\n")
    return text == _sealed(text.rpartition(_SEAL.partition("{")[0])[0])


def _sealed(text: str) -> str:
    return text + _SEAL.format(hashlib.sha256(text.encode()).hexdigest()[:12])


def _rendered(**facts: object) -> str:
    source = (files("phonewright.server.clients") / "skill.md.jinja").read_text(encoding="utf-8")
    template: Template = Template(source, trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined)
    return template.render(facts)
