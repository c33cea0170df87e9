import json
import re
import ssl
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from phonewright.agent.conversation import EndpointDown, Reply, TakesNoPictures, TooLong
from phonewright.agent.model import NO_KEY, Model
from phonewright.config import LOOPBACK_NAMES
from phonewright.errors import ModelError

Json = dict[str, Any]

_PAUSES = (1, 2, 4, 8)
_LONGEST_PAUSE = 60
#: A server that refuses the connection is seldom up a few seconds later.
_TRIES_UNREACHED = 2
#: Between two pieces of a reply. A local model can take minutes over a long prompt.
_SILENCE_SECONDS = 300
_CONNECT_SECONDS = 10
#: Not every server heeds max_tokens, and a model that loops would stream for ever.
_MOST_CHARACTERS = 100_000
#: The last three are those of vLLM and of Zhipu's service.
_CUT_SHORT = ("length", "content_filter", "abort", "sensitive", "network_error")
_TOO_LONG = re.compile(r"context.{0,12}(length|size|window)|maximum (model )?length|too (long|many tokens)|超长", re.I)
_NO_PICTURES = re.compile(r"image|vision|multi-?modal|mmproj|must be a (valid )?string", re.I)
_NO_CREDIT = re.compile(r"insufficient[ _](quota|balance|credit)|余额不足|欠费", re.I)


@dataclass
class _ReplyBuilder:
    """Gathers a streamed reply from its pieces."""

    started: float = field(default_factory=time.monotonic)
    first_token: float | None = None
    text: str = ""
    reasoning: str = ""
    calls: list[Json] = field(default_factory=list)
    is_cut: bool = False

    def add(self, choice: Json) -> None:
        delta = choice.get("delta") or choice.get("message") or {}
        self.text += delta.get("content") or ""
        self.reasoning += delta.get("reasoning_content") or delta.get("reasoning") or ""
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)
        size = len(self.text) + len(self.reasoning) + sum(len(call["function"]["arguments"]) for call in self.calls)
        self.is_cut = self.is_cut or choice.get("finish_reason") in _CUT_SHORT or size > _MOST_CHARACTERS
        if self.first_token is None and size:
            self.first_token = time.monotonic() - self.started

    def _add_to_call(self, piece: Json) -> None:
        function = piece.get("function") or {}
        index = piece.get("index")
        call = next((each for each in self.calls[::-1] if each["index"] == index), None)
        # Some servers give every call the same index, or none.
        if call is None or (function.get("name") and piece.get("id") not in (None, "", call.get("id"))):
            self.calls.append(call := {"index": index, "type": "function", "function": {"name": "", "arguments": ""}})
        arguments = function.get("arguments") or ""
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        call["function"]["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
        # Whatever else came with it, such as a signature of the model's thinking, must be sent back.
        call |= {name: value for name, value in piece.items() if value and name not in ("function", "index")}

    def reply(self) -> Reply:
        calls = tuple({name: value for name, value in call.items() if name != "index"} for call in self.calls)
        return Reply(self.text, self.reasoning, calls, self.is_cut, time.monotonic() - self.started, self.first_token)


@cache
def _ssl_context() -> ssl.SSLContext:
    """Loading the certificates is slow, and a batch makes an endpoint for each task."""
    return httpx2.create_ssl_context()


class Endpoint:
    """Streams a model's reply, retries what may pass, and explains the failures that do not."""

    def __init__(self, model: Model) -> None:
        parts = urlsplit(model.base_url)
        self._model = model
        self._where = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        # Screenshots for a model on this computer must not go out through the user's proxy.
        uses_proxy = parts.hostname not in LOOPBACK_NAMES
        self._client = openai.OpenAI(
            base_url=model.base_url,
            api_key=model.api_key,
            max_retries=0,
            timeout=httpx2.Timeout(_SILENCE_SECONDS, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultHttpxClient(trust_env=uses_proxy, verify=_ssl_context()),
        )

    def close(self) -> None:
        self._client.close()

    def ask(self, request: Json, on_text: Callable[[str, str], None], on_retry: Callable[[str], None]) -> Reply:
        """`on_text` is given the reasoning and the text so far."""
        tries = 0
        while True:
            try:
                return self._ask_once(request, on_text)
            except (openai.APIError, httpx2.HTTPError) as error:
                failure = self._explained(error)
                pause = self._pause(error, tries)
                tries += 1
                if pause is None or isinstance(failure, TooLong | TakesNoPictures):
                    if tries > 1:
                        failure.message += f" It was tried {tries} times."
                    raise failure from None
            except (ValueError, TypeError, AttributeError):
                raise self._not_a_completion() from None
            on_retry(f"{failure.message} Trying again in {pause:g} s.")
            time.sleep(pause)

    def _ask_once(self, request: Json, on_text: Callable[[str, str], None]) -> Reply:
        builder = _ReplyBuilder()
        body = request | dict(self._model.options)
        create = self._client.chat.completions.create
        with create(model=self._model.name, messages=body.pop("messages"), stream=True, extra_body=body) as stream:
            kind = stream.response.headers.get("content-type", "")
            # Some gateways answer whole, whatever was asked.
            chunks: Iterable[Json] = (each.to_dict(warnings=False) for each in stream)
            has_answered = False
            for chunk in [json.loads(stream.response.read())] if "application/json" in kind else chunks:
                for choice in (chunk.get("choices") or ())[:1]:
                    has_answered = True
                    builder.add(choice)
                    on_text(builder.reasoning, builder.text)
                if builder.is_cut:
                    break
        if not has_answered and "event-stream" not in kind:
            raise self._not_a_completion()
        return builder.reply()

    def _pause(self, error: Exception, tries: int) -> float | None:
        """Seconds until the next try, or None where another would not help."""
        is_unreached = isinstance(error.__cause__, httpx2.ConnectError | httpx2.TimeoutException)
        if tries >= (_TRIES_UNREACHED - 1 if is_unreached else len(_PAUSES)):
            return None
        if not isinstance(error, openai.APIStatusError):
            return _PAUSES[tries]
        if (error.status_code < 500 and error.status_code not in (408, 429)) or _NO_CREDIT.search(str(error.body)):
            return None
        asked = error.response.headers.get("retry-after", "")
        pause = float(asked) if re.fullmatch(r"\d{1,9}(\.\d+)?", asked) else _PAUSES[tries]
        return pause if pause <= _LONGEST_PAUSE else None

    def _explained(self, error: Exception) -> ModelError:
        if isinstance(error, openai.APITimeoutError | httpx2.TimeoutException):
            remedy = "Check that it is running and not overloaded."
            return EndpointDown(f"{self._where} did not answer in time.", remedy)
        if isinstance(error, openai.APIConnectionError | httpx2.HTTPError):
            cause = self._quoted(error.__cause__ or error)
            remedy = "Start the model's server, or name another with --base-url and --model."
            return EndpointDown(f"The connection to {self._where} failed: {cause}.", remedy)
        status = getattr(error, "status_code", None)
        said = self._quoted(getattr(error, "body", None) or error)
        message = f"{self._where} answered {status or 'with an error'}: {said}."
        if status == 413 or (status != 429 and _TOO_LONG.search(said)):
            return TooLong(message, "Give the server a longer context.")
        if status not in (401, 403, 429) and _NO_PICTURES.search(said):
            return TakesNoPictures(message, "Choose a model that takes images, or use --dialect tools.")
        return EndpointDown(message, self._remedy(status, said))

    def _remedy(self, status: int | None, said: str) -> str:
        if status in (401, 403):
            has_key = self._model.api_key != NO_KEY
            return "Check the API key." if has_key else "Give an API key, in PHONEWRIGHT_API_KEY or with --apikey."
        if status == 402 or _NO_CREDIT.search(said):
            return "Add credit to the account."
        if status == 429:
            return "The rate limit is reached. Try again later."
        if "tool" in said.lower():
            return "Start the server with tool calling on, or choose a model that has it."
        if status == 404:
            return f"Check that it serves {self._model.name}, and the base URL, which often ends in /v1."
        return "Check the model's name, and the server's own log."

    def _quoted(self, said: object) -> str:
        """On one line, and without the key, which some servers repeat."""
        while isinstance(said, Mapping) and (inner := said.get("message") or said.get("error") or said.get("detail")):
            said = inner
        text = " ".join(str(said).split())
        return (text if self._model.api_key == NO_KEY else text.replace(self._model.api_key, "[key]"))[:300].rstrip(".")

    def _not_a_completion(self) -> ModelError:
        message = f"{self._where} answered with something that is not a chat completion."
        return ModelError(message, "Check the base URL, which often ends in /v1.")
