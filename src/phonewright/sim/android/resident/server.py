"""The server's process, which runs until it is killed or its client hangs up, and its HTTP port."""

import asyncio
import json
import re
from contextlib import suppress
from typing import Any

from phonewright.sim.android.resident.methods import JavaError, invoke
from phonewright.sim.android.shell import Sink
from phonewright.sim.core.phone import Phone
from phonewright.sim.core.state import SHELL_UID

_PID = 30911
_MAX_BODY = 2**20
#: A whole command line. It bypasses the interpreter, which cannot tell a program that its client has hung up.
LAUNCH = re.compile(r"CLASSPATH=/data(\S+) (app_process / com\.wetest\.uia2\.Main -p (\d+))")
_TAKEN = (
    b"java.lang.IllegalStateException: UiAutomationService IAccessibilityServiceClient@5deffd5already registered!\n"
)
_POLL_SECONDS = 0.02


async def serve_http(phone: Phone, reader: asyncio.StreamReader, write: Sink) -> None:
    """Like the real server, it has no authentication and writes each request to the phone's log."""
    with suppress(ValueError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
        head = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1")
        method, path, _ = head.partition("\r\n")[0].split(" ")
        length = re.search(r"^content-length: *(\d+)", head, re.I | re.M)
        body = (await reader.readexactly(min(int(length[1]), _MAX_BODY) if length else 0)).decode()
        phone.counts["round_trips"] += 1
        _log(phone, "UIAutomatorStub", f"URI: {path}, Method: {method}, params, {{}}, files: {{postData={body}}}")
        if await phone.faults.drop(body):
            return
        status, text = await _answer(phone, path, body)
        if phone.faults.fires("resident_dies", body):
            phone.resident.end()
        elif not phone.faults.fires("cut_after", body):
            head = f"HTTP/1.1 {status} \r\nConnection: close\r\nContent-Length: {len(text.encode())}"
            await write(f"{head}\r\n\r\n{text}".encode())


async def _answer(phone: Phone, path: str, body: str) -> tuple[str, str]:
    if path == "/ping":
        return "200 OK", "pong"
    if path != "/jsonrpc/0":
        return "404 Not Found", "Not Found!!!"
    request, clipboard = json.loads(body), phone.resident.clipboard
    outcome: dict[str, Any]
    try:
        outcome = {"result": await invoke(phone, request["method"], request.get("params") or [])}
    except JavaError as error:
        outcome = {"error": {"code": -32001, "message": str(error).partition(":")[0], "data": str(error)}}
    except (LookupError, TypeError):
        outcome = {"error": {"code": -32601, "message": "method not found"}}
    if phone.resident.clipboard != clipboard:
        _log(phone, "uidumper", f"clipboard changes to:{phone.resident.clipboard}")
    return "200 OK", json.dumps({"jsonrpc": "2.0", "id": request.get("id")} | outcome, ensure_ascii=False)


def _log(phone: Phone, tag: str, text: str) -> None:
    phone.system.write_log(SHELL_UID, _PID, "D", tag, text)


async def run_server(phone: Phone, launch: re.Match[str], client: asyncio.StreamReader, write: Sink) -> None:
    resident = phone.resident
    phone.commands.append(launch[2].split())
    if not phone.disks["/data"].exists(launch[1]) or phone.faults.fires("resident_aborts"):
        await write(b"Aborted\n")
        return
    await write(b"[server] INFO: [UiAutomator2Server] Starting Server\n")
    await asyncio.sleep(phone.latency.resident_start)
    if resident.words or phone.dumping or phone.faults.fires("automation_taken"):
        await write(_TAKEN)
        return
    resident.words, resident.port, resident.run = launch[2], int(launch[3]), resident.run + 1
    run = resident.run
    await write(f"[server] INFO: http server listening on *:{resident.port}\n".encode())
    while phone.resident is resident and resident.words and resident.run == run:
        if client.at_eof() or client.exception():
            if not phone.faults.fires("resident_outlives"):
                resident.end()
            return
        await asyncio.sleep(_POLL_SECONDS)
