"""Runs the servers, writes their ports to an address file, and exits when told to or when idle."""

import asyncio
import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVarTuple

from phonewright.sim.android.adb.server import AdbServer, listen
from phonewright.sim.android.phone import AndroidPhone
from phonewright.sim.core.state import Build
from phonewright.sim.harmony.phone import HarmonyPhone
from phonewright.sim.harmony.server import HdcServer
from phonewright.sim.ios.phone import IPhone
from phonewright.sim.ios.server import WdaServer

_Arguments = TypeVarTuple("_Arguments")


@dataclass(frozen=True)
class Options:
    address_file: Path
    build: Build = field(default_factory=Build)
    phones: int = 1
    port: int = 0
    device_port: int = 0
    idle_seconds: float | None = None


class _Loop(asyncio.SelectorEventLoop):
    """Gives each callback from another thread a context of its own.

    bashkit enters one context on its own thread and also hands it to the loop. When both are in it at once,
    Python refuses the second, and the command line fails or never ends.
    """

    def call_soon_threadsafe(
        self, callback: Callable[[*_Arguments], object], *args: *_Arguments, context: object = None
    ) -> asyncio.Handle:
        return super().call_soon_threadsafe(callback, *args)


def serve(options: Options, on_ready: Callable[[dict[str, Any]], None] = lambda address: None) -> None:
    with asyncio.Runner(loop_factory=_Loop) as runner:
        runner.run(_serve(options, on_ready))


async def _serve(options: Options, on_ready: Callable[[dict[str, Any]], None]) -> None:
    serials = ["sim", *(f"sim-{number}" for number in range(2, options.phones + 1))]
    server = AdbServer([AndroidPhone(serial, replace(options.build)) for serial in serials])
    port = await listen(server.serve, options.port)
    for offset, phone in enumerate(server.phones.values()):
        phone.device_port = await server.listen_as_device(phone, options.device_port and options.device_port + offset)
    devices = {phone.serial: phone.device_port for phone in server.phones.values()}
    address = {"id": server.id, "pid": os.getpid(), "port": port, "devices": devices}
    iphone = IPhone("ios:sim", replace(options.build, playback=""))
    harmony = HarmonyPhone("hdc:sim", replace(options.build, playback=""))
    server.others = {phone.serial: phone for phone in (iphone, harmony)}
    address |= {"wda": await listen(WdaServer(iphone).serve), "hdc": await listen(HdcServer(harmony).serve)}
    draft = options.address_file.with_suffix(".tmp")
    draft.write_text(json.dumps(address), encoding="utf-8")
    draft.replace(options.address_file)
    on_ready(address)
    try:
        while not server.stopped.is_set() and not _idle(server, options):
            with suppress(TimeoutError):
                await asyncio.wait_for(server.stopped.wait(), 0.5)
    finally:
        if _is_listed(server, options):
            options.address_file.unlink(missing_ok=True)


def _is_listed(server: AdbServer, options: Options) -> bool:
    """Whether the address file is still this simulator's. It may have been deleted, or written by another."""
    try:
        return server.id.encode() in options.address_file.read_bytes()
    except OSError:
        return False


def _idle(server: AdbServer, options: Options) -> bool:
    """Whether it has gone unused for too long, or has lost the address file by which clients find it."""
    if options.idle_seconds is None:
        return False
    last_used = max(server.last_used, *(phone.last_used for phone in (server.phones | server.others).values()))
    return time.monotonic() - last_used > options.idle_seconds or not _is_listed(server, options)
