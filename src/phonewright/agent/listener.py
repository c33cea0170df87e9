from phonewright.agent.conversation import Move, Reply
from phonewright.gate import Result


class Listener:
    """Is told of each event in a task. This base class ignores them all."""

    def asking(self, number: int) -> None:
        """A request to the model begins."""

    def thinking(self, text: str) -> None:
        """The next piece of its thinking."""

    def answered(self, reply: Reply, move: Move | None) -> None:
        """With no move, the reply could not be used."""

    def acted(self, result: Result) -> None:
        """An action has been through the gate."""

    def remark(self, text: str) -> None:
        """Anything else that a person would want to know."""
