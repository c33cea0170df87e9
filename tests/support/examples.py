"""The routines in examples/, installed as their owner would."""

from support import ROOT
from support.cli import BANK, install
from support.first_uses import allow_codes

EXAMPLES = ROOT / "examples" / "routines"


def install_examples(cli, *names):
    cli("secret", "set", "bank_pin", "--app", BANK, stdin="739146")
    allow_codes()
    for name in ("sign-in", *names):
        install(cli, (EXAMPLES / f"{name.replace('-', '_')}.py").read_text(encoding="utf-8"), name)
