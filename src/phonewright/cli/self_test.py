"""`doctor --self-test` at the terminal: the question, the progress and the report's file."""

from phonewright.cli import prompts
from phonewright.cli.call import Call
from phonewright.cli.output import progress
from phonewright.devices.conformance import BrokenPromise
from phonewright.errors import InternalError, PhonewrightError, Refused, UsageError
from phonewright.selftest.report import Outcome
from phonewright.selftest.run import run_self_test

_FILE = "self-test.txt"
_WHAT_IT_DOES = """\
The self-test drives the phone for some minutes. Unlock it, and leave it alone meanwhile.
  It opens Settings, types into its search, takes a screenshot, and teaches and replays a routine there.
  It lists the apps, messages and notifications, and keeps none of that.
  It changes no setting. If it switches keyboards to type, it switches back."""


def self_test(call: Call, *, yes: bool) -> int:
    owner = call.owner
    device = call.open_device()
    progress(_WHAT_IT_DOES)
    if not (yes or prompts.at_terminal()):
        raise UsageError("There is no terminal to ask at.", "If you accept that, run it again with --yes.")
    if not (yes or prompts.agrees(f"Run it on {device.serial}? [y]es or [n]o:")):
        raise Refused("Nothing was sent to the phone.")

    def show(outcome: Outcome, error: BaseException | None) -> None:
        progress(str(outcome))
        if isinstance(error, Exception) and not isinstance(error, BrokenPromise):
            said = str(error if isinstance(error, PhonewrightError) else InternalError.of(error))
            progress(f"{'':9}not in the report: {call.home.scrubber().text(' '.join(said.split()))}")

    report = run_self_test(owner, device, show)
    path = call.settings.home / _FILE
    try:
        path.write_text(f"{report}\n", encoding="utf-8")
        said = f"{report.summary} The report is in {path}. It has no private text, so it can go into a bug report."
    except OSError as error:
        said = f"{report}\n\nThis could not be written to {path}: {error.strerror}."
    facts = {"status": "done" if report.has_passed else "failed", "message": said, "report": report.to_json()}
    call.output.show(facts, said)
    return int(not report.has_passed)
