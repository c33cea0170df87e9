"""WebDriverAgent's HTTP server."""

import asyncio
import json
import uuid
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from phonewright.sim.ios.phone import IPhone
from phonewright.sim.ios.routes import WdaError, dispatch

_SLOW_TREE_SECONDS = 15
_MAX_BODY = 2**20
_HEADERS = "Connection: close\r\nContent-Type: application/json;charset=UTF-8"


class WdaServer:
    """Serves WebDriverAgent's routes for one iPhone. Like the real one, it handles one request at a time."""

    def __init__(self, phone: IPhone) -> None:
        self._phone = phone
        self._main_queue = asyncio.Lock()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(ValueError, OSError, EOFError, asyncio.LimitOverrunError, asyncio.CancelledError):
            first, *headers = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")
            method, target, _ = first.split(" ")
            lengths = [int(each.partition(":")[2]) for each in headers if each.lower().startswith("content-length:")]
            body = await reader.readexactly(min(sum(lengths), _MAX_BODY))
            if answer := await self._with_faults(method, target, body):
                status, value = answer
                data = json.dumps({"value": value, "sessionId": self._phone.session})
                head = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\nContent-Length: {len(data)}\r\n{_HEADERS}"
                writer.write(f"{head}\r\n\r\n{data}".encode())
                await writer.drain()
        writer.close()

    async def _with_faults(self, method: str, target: str, body: bytes) -> tuple[int, Any] | None:
        """None drops the connection, as a forwarded port does when the phone is not there."""
        phone = self._phone
        request = f"{method} {target}"
        phone.counts["round_trips"] += 1
        if phone.faults.armed("offline") or await phone.faults.drops(request):
            return None
        async with self._main_queue:
            if phone.faults.fires("evicted", request):
                phone.session = str(uuid.uuid4()).upper()
                phone.wda_settings = {}
            if "/source" in target and phone.faults.fires("slow_tree"):
                await asyncio.sleep(phone.faults.number("slow_tree", _SLOW_TREE_SECONDS))
            phone.catch_up()
            answer = self._answer(method, target, body)
        return None if phone.faults.fires("cut_after", request) else answer

    def _answer(self, method: str, target: str, body: bytes) -> tuple[int, Any]:
        url = urlsplit(target)
        self._phone.commands.append([method, target])
        try:
            given = dict(parse_qsl(url.query)) | json.loads(body or b"{}")
            return 200, dispatch(self._phone, method, url.path, given)
        except WdaError as raised:
            failure = raised
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            failure = WdaError("invalid argument", repr(error))
        return failure.status, failure.value
