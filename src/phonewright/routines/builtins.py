"""What a routine can do besides driving the phone: tell the owner, and keep a little state between runs."""

import json
from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, JsonValue, ValidationError

from phonewright.errors import NoticeError, UsageError, explain
from phonewright.gate import Home, Result
from phonewright.gate.action import Model

#: The function by which one routine calls another.
RUN_ROUTINE = "run_routine"
STUBS = f"""def notify(text: object) -> None: ...
def remember(key: str, value: Any) -> None: ...
def recall(key: str, default: Any = None) -> Any: ...
def {RUN_ROUTINE}(name: str, /, **params: Any) -> Any: ...
"""
_LONGEST_NOTICE = 1500
_MOST_REMEMBERED = 256 * 2**10

Key = Annotated[str, Field(min_length=1, max_length=200)]
# A tuple is kept as JSON keeps it.
Value = Annotated[JsonValue, BeforeValidator(lambda value: json.loads(json.dumps(value, allow_nan=False)))]


class Builtin(Model):
    """One such call. Like a verb's, its answer is stored with the run, so that resuming does not make it again."""

    action: str
    writes: ClassVar[bool] = False

    @abstractmethod
    def carry_out(self, home: Home, routine: str, serial: str) -> Result: ...

    @abstractmethod
    def carry_out_on(self, remembered: dict[str, Any]) -> Result:
        """With no effect but on `remembered`."""


class Notify(Builtin):
    action: Literal["notify"] = "notify"
    text: Annotated[str, BeforeValidator(str), Field(min_length=1)]

    def carry_out(self, home: Home, routine: str, serial: str) -> Result:
        text = home.scrubber().text(self.text)[:_LONGEST_NOTICE]
        sent = home.notices.send(f"Phonewright: {routine}", text)
        # Going on would remember that the news was told.
        if sent and not any(sent):
            error = NoticeError("The notice did not go out.", "Check the notice service and the network.")
            return Result.of_error(self.action, error)
        if not sent:
            unsent = f"No notice service is set up, so the owner was not told: {text}"
            return Result("done", self.action, "Sent no notice.", notes=[unsent])
        return Result("done", self.action, f"Told the owner: {text}")

    def carry_out_on(self, remembered: dict[str, Any]) -> Result:
        return Result("done", self.action, f"Once approved, it would tell the owner: {self.text}")


class Remember(Builtin):
    action: Literal["remember"] = "remember"
    key: Key
    value: Value

    def carry_out(self, home: Home, routine: str, serial: str) -> Result:
        with home.store.transaction(durable=True):
            by_phone = _remembered(home, routine)
            result = self.carry_out_on(by_phone.setdefault(home.store.main_name(serial), {}))
            if not result.error:
                home.store.remembered.set(routine, home.cipher.seal(json.dumps(by_phone)).decode())
        return result

    def carry_out_on(self, remembered: dict[str, Any]) -> Result:
        remembered[self.key] = self.value
        if self.value is None:
            del remembered[self.key]
        if len(json.dumps(remembered)) > _MOST_REMEMBERED:
            said = f"A routine may remember {_MOST_REMEMBERED // 2**10} KiB on each phone."
            return Result.of_error(self.action, UsageError(said, "Keep less, or forget a key by remembering None."))
        return Result("done", self.action, f"Remembered {self.key}.")


class Recall(Builtin):
    action: Literal["recall"] = "recall"
    key: Key
    default: Value = None

    def carry_out(self, home: Home, routine: str, serial: str) -> Result:
        return self.carry_out_on(_remembered(home, routine).get(home.store.main_name(serial), {}))

    def carry_out_on(self, remembered: dict[str, Any]) -> Result:
        return Result("done", self.action, f"Recalled {self.key}.", value=remembered.get(self.key, self.default))


BUILTINS: dict[str, type[Builtin]] = {"notify": Notify, "remember": Remember, "recall": Recall}


def parse_builtin(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Builtin:
    names = list(BUILTINS[name].model_fields)[1:]
    if len(args) > len(names):
        raise UsageError(f"{name}() takes: {', '.join(names)}.")
    try:
        return BUILTINS[name](**dict(zip(names, args, strict=False)), **kwargs)
    except ValidationError as error:
        raise UsageError(f"{name}: {explain(error)}.") from None


def _remembered(home: Home, routine: str) -> dict[str, dict[str, Any]]:
    sealed = home.store.remembered.get(routine)
    return json.loads(home.cipher.unseal(sealed.encode())) if sealed else {}
