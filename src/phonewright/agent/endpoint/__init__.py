"""A model's server: requests go as it takes them, and its failures come back with a remedy."""

import json
import ssl
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from urllib.parse import urlsplit

import httpx2
import openai

from phonewright.agent.conversation import EndpointDown, Reply, TakesNoPictures, TooLong, tokens_in
from phonewright.agent.endpoint import responses
from phonewright.agent.endpoint.chat import REASONING, Json, ReplyBuilder, messages_for
from phonewright.agent.endpoint.failures import Cause, Failure
from phonewright.agent.model import NO_KEY, Model
from phonewright.config import LOOPBACK_NAMES
from phonewright.errors import ModelError

_PAUSES = (1, 2, 4, 8)
_LONGEST_PAUSE = 60
#: A server that refuses the connection is seldom up a few seconds later.
_TRIES_UNREACHED = 2
#: Between two pieces of a reply. A local model can take minutes over a long prompt.
_SILENCE_SECONDS = 300
_CONNECT_SECONDS = 10
_EFFORT = "reasoning_effort"
_UNSUPPORTED = ("unsupported_parameter", "unsupported_value")
_OLLAMA = "fp_ollama"
_LONGER_CONTEXT = "Give the server a longer context, or choose a model or a plan that allows longer requests."
_REMEDIES = {
    Cause.NO_CREDIT: "Add credit to the account.",
    Cause.FORBIDDEN: "Check that the API key may use this model, and from this country.",
    Cause.RATE_LIMIT: "The rate limit is reached. Try again later.",
    Cause.NO_TOOLS: "Start the server with tool calling on, or choose a model that has it.",
}


@cache
def _ssl_context() -> ssl.SSLContext:
    """Loading the certificates is slow, and a batch makes an endpoint for each task."""
    return httpx2.create_ssl_context()


class Endpoint:
    """Gets a model's reply, retries what may pass, and explains the failures that do not.

    Where providers' rules conflict, it goes by what this one has sent or refused, never by its address or the model's
    name, so a gateway in between makes no difference.
    """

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
        self._options = dict(model.options)
        self._refused_fields: set[str] = set()
        #: Each is None until the server has refused a request over it.
        self._wants_reasoning: bool | None = None
        self._uses_responses: bool | None = None
        #: The tokens past which the server would cut a request without saying so. 0 if it does not tell.
        self._silent_limit: int | None = None

    def close(self) -> None:
        self._client.close()

    def ask(self, request: Json, on_text: Callable[[str, str], None], on_retry: Callable[[str], None]) -> Reply:
        """`on_text` is given the reasoning and the text so far."""
        tries = 0
        while True:
            started = time.monotonic()
            try:
                return self._ask_once(request, on_text)
            except (openai.APIConnectionError, httpx2.HTTPError) as broken:
                error = self._connection_error(broken)
                is_unreached = isinstance(broken.__cause__, httpx2.ConnectError | httpx2.TimeoutException)
                pause = _pause(tries) if not is_unreached or tries + 1 < _TRIES_UNREACHED else None
            except openai.APIError as refusal:
                failure = Failure.of(refusal)
                cause = failure.cause(has_picture=_has_picture(request))
                if cause is Cause.BAD_CALL:
                    return Reply("", seconds=time.monotonic() - started, rejection=self._quoted(failure.said))
                if failure.is_about_the_request and self._adapt(failure, request):
                    continue
                error = self._explained(failure, cause, request)
                pause = _pause(tries, failure.retry_after) if _may_pass(failure, cause) else None
            except (ValueError, TypeError, AttributeError, KeyError):
                raise self._not_a_completion() from None
            tries += 1
            if pause is None:
                if tries > 1:
                    error.message += f" It was tried {tries} times."
                raise error
            on_retry(f"{error.message} Trying again in {pause:g} s.")
            time.sleep(pause)

    def _ask_once(self, request: Json, on_text: Callable[[str, str], None]) -> Reply:
        self._check_fits(request)
        body = {name: value for name, value in request.items() if name not in self._refused_fields} | self._options
        builder = ReplyBuilder()
        if self._uses_responses:
            raw = self._client.responses.with_raw_response.create(
                model=self._model.name, extra_body=responses.request_for(body)
            )
            reply = responses.reply_in(raw.http_response.json(), time.monotonic() - builder.started)
            on_text(reply.reasoning, reply.text)
            return reply
        body["messages"] = messages_for(body["messages"], with_reasoning=self._sends_reasoning(request))
        body["stream"] = "stream" not in self._refused_fields
        create = self._client.chat.completions.create
        with create(model=self._model.name, messages=body.pop("messages"), stream=True, extra_body=body) as stream:
            kind = stream.response.headers.get("content-type", "")
            # Some gateways answer whole, whatever was asked.
            chunks: Iterable[Json] = (each.to_dict(warnings=False) for each in stream)
            has_answered = False
            for chunk in [json.loads(stream.response.read())] if "application/json" in kind else chunks:
                if chunk.get("system_fingerprint") == _OLLAMA and self._silent_limit is None:
                    self._silent_limit = self._ollamas_context()
                    self._check_fits(request)
                for choice in (chunk.get("choices") or ())[:1]:
                    has_answered = True
                    builder.add(choice)
                    on_text(builder.reasoning, builder.text)
                if builder.is_cut:
                    break
        if not has_answered and "event-stream" not in kind:
            raise self._not_a_completion()
        return builder.reply()

    def _sends_reasoning(self, request: Json) -> bool:
        if self._wants_reasoning is None:
            return any(REASONING in message for message in request["messages"])
        return self._wants_reasoning

    def _adapt(self, failure: Failure, request: Json) -> bool:
        """Changes how requests are sent, if that answers this refusal. No change is made twice."""
        has_tools = "tools" in request
        optional = {"stream", *request} - {"messages", "tools", *self._options, *self._refused_fields}
        if has_tools and self._uses_responses is None and "/responses" in failure.said:
            self._uses_responses = True
        elif self._uses_responses and failure.status == 404:
            # A gateway may pass on only chat completions, where these models call tools if they do not reason.
            self._uses_responses = False
            self._options.setdefault(_EFFORT, "none")
        elif has_tools and self._wants_reasoning is None and failure.names(REASONING):
            self._wants_reasoning = not self._sends_reasoning(request)
        elif failure.param in optional and any(code in _UNSUPPORTED for code in failure.codes):
            self._refused_fields.add(failure.param)
        else:
            return False
        return True

    def _ollamas_context(self) -> int:
        names = (self._model.name, f"{self._model.name}:latest")
        address = f"{self._model.base_url.removesuffix('/v1')}/api/ps"
        with suppress(openai.APIError, ValueError, TypeError, KeyError):
            loaded = self._client.get(address, cast_to=httpx2.Response, options={"timeout": _CONNECT_SECONDS}).json()
            return next((int(each["context_length"]) for each in loaded["models"] if each["name"] in names), 0)
        return 0

    def _check_fits(self, request: Json) -> None:
        """Ollama drops the oldest messages of a request that is too long, and the task is in the first."""
        if not self._silent_limit:
            return
        words = [_without_pictures(message) for message in request["messages"]]
        if tokens_in([words, request.get("tools")]) > self._silent_limit:
            raise TooLong(
                f"Ollama gives {self._model.name} {self._silent_limit} tokens, and would cut this request short.",
                f"Start it with OLLAMA_CONTEXT_LENGTH={max(self._model.context_tokens, 2 * self._silent_limit)}.",
            )

    def _connection_error(self, error: Exception) -> ModelError:
        if isinstance(error, openai.APITimeoutError | httpx2.TimeoutException):
            remedy = "Check that it is running and not overloaded."
            return EndpointDown(f"{self._where} did not answer in time.", remedy)
        cause = self._quoted(str(error.__cause__ or error))
        remedy = "Start the model's server, or name another with --base-url and --model."
        return EndpointDown(f"The connection to {self._where} failed: {cause}.", remedy)

    def _explained(self, failure: Failure, cause: Cause, request: Json) -> ModelError:
        message = f"{self._where} answered {failure.status or 'with an error'}: {self._quoted(failure.said)}."
        if cause is Cause.TOO_LONG:
            return TooLong(message, _LONGER_CONTEXT)
        # Few servers have a code for this. A model that has tools can be asked again without the picture.
        may_be_the_picture = cause is Cause.OTHER and failure.is_about_the_request and "tools" in request
        if cause is Cause.NO_PICTURES or (may_be_the_picture and _has_picture(request)):
            return TakesNoPictures(message, "Choose a model that takes images, or use --dialect tools.")
        return EndpointDown(message, self._remedy(failure, cause))

    def _remedy(self, failure: Failure, cause: Cause) -> str:
        if cause in (Cause.BAD_KEY, Cause.FORBIDDEN) and self._model.api_key == NO_KEY:
            return "Give an API key, in PHONEWRIGHT_API_KEY or with --apikey."
        if cause is Cause.BAD_KEY:
            return "Check the API key."
        if cause is Cause.NO_MODEL:
            return f"Check that it serves {self._model.name}, and the base URL, which often ends in /v1."
        if cause in _REMEDIES:
            return _REMEDIES[cause]
        if _EFFORT in self._model.options and (failure.names(_EFFORT) or failure.names("reasoning.effort")):
            return "Give another --reasoning-effort, or none at all."
        if _may_pass(failure, cause):
            return "Try again later. If the server is yours, see its log."
        return "Check the model's name, and the server's own log."

    def _quoted(self, said: str) -> str:
        """On one line, and without the key, which some servers repeat."""
        text = " ".join(said.split())
        return (text if self._model.api_key == NO_KEY else text.replace(self._model.api_key, "[key]"))[:300].rstrip(".")

    def _not_a_completion(self) -> ModelError:
        message = f"{self._where} answered with something that is not a chat completion."
        return ModelError(message, "Check the base URL, which often ends in /v1.")


def _may_pass(failure: Failure, cause: Cause) -> bool:
    is_the_servers = failure.status is None or failure.status == 408 or failure.status >= 500
    return cause is Cause.RATE_LIMIT or (cause is Cause.OTHER and is_the_servers)


def _pause(tries: int, asked: float | None = None) -> float | None:
    """Seconds until the next try, or None where there is to be no other."""
    if tries >= len(_PAUSES) or (asked or 0) > _LONGEST_PAUSE:
        return None
    return _PAUSES[tries] if asked is None else asked


def _has_picture(request: Json) -> bool:
    return any(_without_pictures(message) != message for message in request["messages"])


def _without_pictures(message: Json) -> Json:
    if not isinstance(message["content"], list):
        return message
    return message | {"content": [part for part in message["content"] if part["type"] == "text"]}
