"""Running a raw command on the phone."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from phonewright.actions.base import Verb, typeable
from phonewright.devices.inputs import Command
from phonewright.devices.protocol import Capability
from phonewright.errors import PhonewrightError
from phonewright.gate import ActionContext, ApprovedScope
from phonewright.policy.secrets.origins import ANY_APP
from phonewright.screen.select import Words

_MOST_OUTPUT = 32_000


class Shell(Verb):
    """Run a command in the phone's shell. Each waits for the owner, and none may send input or start an app."""

    action: Literal["shell"] = "shell"
    command: Annotated[Words, Field(max_length=4000), AfterValidator(typeable)]

    positional = ("command",)
    heading = "Shell commands"
    shows = "nothing"
    checks_itself = True
    value_is_news = True

    def unlisted_in(self, scope: ApprovedScope) -> str:
        return "" if self.command in scope.commands else "this command"

    def run(self, ctx: ActionContext) -> str:
        ctx.need(Capability.SHELL)
        ctx.note_supplied(ANY_APP, self.command)
        output = ctx.send(Command(self.command))
        assert output is not None
        try:
            # The command may have printed a code that nobody has asked for yet.
            ctx.reader.check_messages()
            text = ctx.home.masked_output(output.text)
        except PhonewrightError as error:
            text = ""
            ctx.notes.append(f"The output is withheld, because it could not be checked for codes. {error.message}")
        if len(text) > _MOST_OUTPUT:
            ctx.notes.append(f"The output was cut to its first {_MOST_OUTPUT} characters.")
        ctx.value = {"output": text[:_MOST_OUTPUT], "exit_status": output.status}
        return f"The command ran, and exited with status {output.status}."
