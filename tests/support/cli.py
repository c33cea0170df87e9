"""Short ways to drive the command line, and to ask the simulated phone what reached it."""

import shlex
import sys

import typer

from phonewright.cli.app import app

SHOP, BANK = "com.example.shop", "com.example.bank"
CLOCK, WALLET = "com.example.clock", "com.example.wallet"
PROGRAM = [sys.executable, "-m", "phonewright"]


def do(cli, *lines):
    """Run command lines that must all succeed, and return what the last one gave."""
    for line in lines:
        ran = cli(*shlex.split(line))
        assert ran.code == 0, f"{line}\n{ran.err or ran.out}"
    return ran


def save(cli, code, name="task"):
    return cli("routine", "save", name, "-", "--json", stdin=code)


def install(cli, code, name="task"):
    saved = save(cli, code, name)
    assert saved.code == 0, saved.out
    do(cli, f"routine approve {name} --yes --device sim")


def taps(sim):
    return [each["hit"] for each in sim.inputs() if each["kind"] == "tap"]


def facts(sim, app):
    return sim.state()["apps"][app]


def shop(sim):
    return facts(sim, SHOP)


def commands():
    """Every command and group, by the words that name it."""

    def walk(words, command):
        yield words, command
        for name, child in getattr(command, "commands", {}).items():
            yield from walk((*words, name), child)

    return dict(walk((), typer.main.get_command(app)))
