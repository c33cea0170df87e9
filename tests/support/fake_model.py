"""An OpenAI-compatible endpoint that answers from a script, and what a model would say to the simulated phone."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from phonewright.screen.select.resolve import resolve
from phonewright.screen.select.selector import Selector


@dataclass
class Raw:
    """An answer that is not a well-behaved stream."""

    status: int
    body: str
    headers: dict = field(default_factory=lambda: {"Content-Type": "application/json"})


def stream(*deltas, finish="stop"):
    choices = [[], *([{"index": 0, "delta": delta}] for delta in deltas), [{"delta": {}, "finish_reason": finish}]]
    events = [json.dumps({"object": "chat.completion.chunk", "choices": each}) for each in choices]
    return Raw(200, "".join(f"data: {each}\n\n" for each in [*events, "[DONE]"]), {"Content-Type": "text/event-stream"})


def says(text, **more):
    return stream(*({"content": text[at : at + 19]} for at in range(0, len(text), 19)), **more)


def calls(name, /, **arguments):
    text = json.dumps(arguments)
    head = {"index": 0, "id": f"id-{name}", "type": "function", "function": {"name": name, "arguments": ""}}
    pieces = [{"index": 0, "function": {"arguments": text[at : at + 9]}} for at in range(0, len(text), 9)]
    return stream(*({"tool_calls": [each]} for each in [head, *pieces]), finish="tool_calls")


def finishes(message="It is done.", success=True, **evidence):
    return calls("finish", success=success, message=message, **evidence)


def does(action, /, **arguments):
    written = "".join(f", {name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments.items())
    return f'<think>Next comes {action}.</think>\n<answer>do(action="{action}"{written})</answer>'


FINISH = '<think>That is all.</think><answer>finish(message="It is done.")</answer>'


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        model.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        model.heads.append({"path": self.path} | {name.lower(): value for name, value in self.headers.items()})
        self._send(model.answer(self.path, model.requests[-1]))

    def do_GET(self):
        self._send(self.server.pages.get(self.path, Raw(404, "{}")))

    def _send(self, answer):
        if answer is None:
            return
        answer = says(answer) if isinstance(answer, str) else answer
        self.send_response(answer.status)
        for name, value in answer.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer.body.encode())

    def log_message(self, *_):
        pass


class Scripted(ThreadingHTTPServer):
    """Each answer is a text, a `Raw`, None to hang up, or a function that gives one when it is its turn."""

    def __init__(self, device):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.device, self.url = device, f"http://127.0.0.1:{self.server_port}/v1"
        self.pages = {}
        self.will()

    def answer(self, path, request):
        answer = self.script.pop(0) if self.script else Raw(400, '{"error": "the script has ended"}')
        return answer() if callable(answer) else answer

    def will(self, *script):
        self.script, self.requests, self.heads = list(script), [], []

    def point(self, text):
        return resolve(self.device.observe(), Selector(text=text)).box.centre

    def place(self, text=None, **selector):
        screen = self.device.observe()
        x, y = resolve(screen, Selector(text=text, **selector)).box.centre
        return [x * 1000 // screen.size[0], y * 1000 // screen.size[1]]

    def taps(self, text=None, /, *, action="Tap", message=None, then=None, **selector):
        """`then` happens after it has looked, and before its answer arrives."""

        def answer():
            said = does(action, element=self.place(text, **selector), **({"message": message} if message else {}))
            if then:
                then()
            return said

        return answer

    def told(self, number=-1):
        """The words of a request's last message."""
        content = self.requests[number]["messages"][-1]["content"]
        return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)

    def pictures(self, number=-1):
        parts = [
            part
            for each in self.requests[number]["messages"]
            if isinstance(each["content"], list)
            for part in each["content"]
        ]
        return [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]


@contextmanager
def scripted(device):
    with Scripted(device) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
