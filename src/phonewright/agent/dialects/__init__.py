"""The ways of talking to a model: tool calls, and AutoGLM's own format."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from typing import Any, ClassVar

from phonewright.agent.conversation import History, Move, Observation, Reply
from phonewright.agent.model import Model
from phonewright.tools.tool import Tool


@dataclass
class Dialect(ABC):
    """Writes the requests for one kind of model, and reads its replies as moves."""

    #: It cannot go by the tree, so without a picture the owner must take over.
    needs_pictures: ClassVar[bool]
    model: Model
    history: History
    secret_names: list[str]
    #: The approved routines, for a model that can call tools.
    routines: Sequence[Tool] = ()

    @property
    def lang(self) -> str:
        return self.model.language_for(self.history.task)

    @abstractmethod
    def shown(self, observation: Observation) -> str:
        """The screen in words."""

    @abstractmethod
    def request(self, observation: Observation, tokens: int) -> dict[str, Any]:
        """The request for the history's last exchange, which has no answer yet."""

    @abstractmethod
    def answer(self, reply: Reply) -> dict[str, Any]:
        """The reply as it is sent back in later requests, whether or not it can be used."""

    @abstractmethod
    def move(self, reply: Reply, observation: Observation) -> Move:
        """What the reply asks for. Raises `Unusable`."""

    def thinking(self, text: str) -> str:
        """The part of a reply, whole or still arriving, that is for people to read."""
        return text

    def system_prompt(self, name: str) -> str:
        if self.model.system_prompt is not None:
            return self.model.system_prompt
        text = (files("phonewright.agent") / "prompts" / f"{name}_{self.lang}.md").read_text("utf-8").strip()
        today = date.today()
        if self.lang == "cn":
            day = f"{today.year}年{today.month}月{today.day}日，星期{'一二三四五六日'[today.weekday()]}"
        else:
            day = f"{today:%Y-%m-%d, %A}"
        secrets = ", ".join(self.secret_names) or ("无" if self.lang == "cn" else "none")
        return text.replace("{today}", day).replace("{secrets}", secrets)


def picture_part(image: bytes, kind: str) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": f"data:image/{kind};base64,{base64.b64encode(image).decode()}"}}
