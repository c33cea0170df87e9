"""What a way of speaking to a model must provide."""

import base64
from abc import ABC, abstractmethod
from datetime import date
from importlib.resources import files
from typing import Any

from phonewright.agent.history import History
from phonewright.agent.model import Model
from phonewright.agent.moves import Move, Observation, Reply


class Dialect(ABC):
    #: It cannot go by the tree, so without a picture the owner must take over.
    needs_pictures: bool

    def __init__(self, model: Model, history: History, secrets: list[str]) -> None:
        self.model = model
        self.history = history
        self.lang = model.language_for(history.task)
        self._secrets = secrets

    @abstractmethod
    def shown(self, observation: Observation) -> str:
        """The screen in words."""

    @abstractmethod
    def request(self, observation: Observation, tokens: int) -> dict[str, Any]:
        """For the history's last exchange, which has no answer yet."""

    @abstractmethod
    def answer(self, reply: Reply) -> dict[str, Any]:
        """The reply as it is sent back in later requests, whether or not it can be used."""

    @abstractmethod
    def move(self, reply: Reply, observation: Observation) -> Move:
        """Raises `Unusable`."""

    def thinking(self, text: str) -> str:
        """The part of a reply, whole or still arriving, that is for people to read."""
        return text

    def system_prompt(self, name: str) -> str:
        if self.model.system_prompt is not None:
            return self.model.system_prompt
        text = (files("phonewright.agent") / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()
        today = date.today()
        is_chinese = name.endswith("cn")
        day = (
            f"{today.year}年{today.month}月{today.day}日，星期{'一二三四五六日'[today.weekday()]}"
            if is_chinese
            else f"{today:%Y-%m-%d, %A}"
        )
        secrets = ", ".join(self._secrets) or ("无" if is_chinese else "none")
        return text.replace("{today}", day).replace("{secrets}", secrets)


def picture_part(image: bytes, kind: str) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": f"data:image/{kind};base64,{base64.b64encode(image).decode()}"}}
