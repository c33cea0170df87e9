"""Runs a command line in a real shell interpreter, on the phone's virtual disk."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from bashkit import Bash, CommandContext, ExecutionProfile

from phonewright.sim.android.commands import capture, dumpsys, health, input, messages, network, packages, system
from phonewright.sim.android.commands.base import Call, Program, Reply
from phonewright.sim.android.phone import AndroidPhone

Sink = Callable[[bytes], Awaitable[None]]

_PROGRAMS: dict[str, Program] = {
    "am": packages.am,
    "cmd": packages.cmd,
    "content": messages.content,
    "df": health.df,
    "dumpsys": dumpsys.dumpsys,
    "getprop": system.getprop,
    "ime": input.ime,
    "input": input.input_,
    "ip": system.ip,
    "kill": health.kill,
    "log": health.log,
    "logcat": health.logcat,
    "monkey": packages.monkey,
    "nohup": health.nohup,
    "pgrep": health.pgrep,
    "pkill": health.pkill,
    "pm": packages.pm,
    "ps": health.ps,
    "screencap": capture.screencap,
    "settings": system.settings,
    "svc": network.svc,
    "uiautomator": capture.uiautomator,
    "wm": system.wm,
}


class Stream(NamedTuple):
    reader: asyncio.StreamReader
    write: Sink


async def run(
    phone: AndroidPhone, command: str, stdin: asyncio.StreamReader, stdout: Sink, stderr: Sink, *, has_terminal: bool
) -> int:
    # A shell for each command line, as on a phone; only the disks are shared.
    shell = Bash(username="shell", cwd="/", profile=ExecutionProfile.Interactive)
    for path, disk in phone.disks.items():
        shell.mount(path, disk)
    for name, program in (_PROGRAMS | {"toybox": partial(_toybox, stdin)}).items():
        shell.add_command(name, partial(_invoke, phone, program, has_terminal, stdout))
    result = await shell.execute(command, stdout=stdout, stderr=stderr, capture=0)
    if result.error:
        await stderr(f"/system/bin/sh: {result.error}\n".encode())
    return result.exit_code


async def _toybox(stdin: asyncio.StreamReader, call: Call) -> Reply:
    """The interpreter has no input of its own, so this is the one way to read what the client sends."""
    if call.args != ["head", "-n", "1"]:
        return Reply(err="toybox: only `head -n 1` is simulated\n", status=127)
    with suppress(ConnectionError):
        return Reply(await stdin.readline())
    return Reply(status=1)


async def _invoke(phone: AndroidPhone, program: Program, terminal: bool, client: Sink, context: CommandContext) -> int:
    phone.commands.append([context.name, *context.argv])
    phone.catch_up()
    for fault, message in (("denied", b"Permission Denial: the shell may not do that\n"), ("ignored", b"")):
        if phone.faults.fires(fault, " ".join(phone.commands[-1])):
            await context.stdout.write(message)
            return 0
    try:
        reply = await program(Call(phone, list(context.argv), context.fs, terminal))
    except Exception:  # as Android does, show the stack and fail the one command
        reply = Reply(err=f"Exception occurred while executing '{context.name}':\n{traceback.format_exc()}", status=255)
    await context.stdout.write(reply.out.encode() if isinstance(reply.out, str) else reply.out)
    await context.stderr.write(reply.err.encode())
    with suppress(ConnectionError):
        for part in reply.bulk:
            await client(part)
    return reply.status
