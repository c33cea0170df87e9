"""Commands that find, connect and check phones."""

import time
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from phonewright.advice import Advice
from phonewright.cli import prompts
from phonewright.cli.call import DEVICE, Call, command
from phonewright.devices.android.adb import wireless
from phonewright.devices.android.backend import adb_server, open_shell
from phonewright.devices.discovery import all_phones, examine_phones, installed_packages
from phonewright.devices.harmony import backend
from phonewright.devices.protocol import Finding
from phonewright.devices.sdk.doctor import examine_sdk
from phonewright.errors import DeviceUnavailable, PhonewrightError, UsageError
from phonewright.gate.owner_setup import unknown_packages

_RESTART_SECONDS = 10


@command(DEVICE)
def doctor(call: Call) -> int:
    """Check each phone and the owner's set-up, and say how to mend what is wrong."""
    findings: list[Finding] = []
    try:
        call.home.store.check()
        findings.append(Finding("ok", "home", str(call.home.settings.home)))
        findings.append(Finding("ok", "policy", f"mode {call.home.policy().mode}"))
        call.home.vault.values()
        for said in unknown_packages(call.home, lambda: installed_packages(call.settings, call.device)):
            findings.append(Finding("warning", "apps", said, "Correct it, unless it is for another phone."))
        if not call.home.passphrase.is_set:
            risk = "none is set, so an agent that has a terminal could approve its own requests"
            findings.append(Finding("warning", "passphrase", risk, "The owner can run `phonewright passphrase set`."))
    except PhonewrightError as error:
        findings.append(Finding("problem", "set-up", error.message, error.remedy))
    # Without its settings or its home folder, it cannot be told which phone is meant, nor a simulator started.
    if findings[0].level == "ok":
        findings[:0] = examine_phones(call.settings, call.device)
        has_none = any(each.level == "problem" and each.subject in ("adb", "phone") for each in findings)
        findings += examine_sdk(call.settings, has_phone=bool(call.device) or not has_none)
    lines = [f"\n{'':9}".join([f"{f.level:8} {f.subject}: {f.detail}", *f.remedy.splitlines()]) for f in findings]
    is_well = all(finding.level != "problem" for finding in findings)
    call.output.show(
        {"status": "done" if is_well else "failed", "findings": list(map(asdict, findings))}, "\n".join(lines)
    )
    return int(not is_well)


@command(DEVICE)
def devices(call: Call) -> None:
    """List the phones, each with its state and, if it is not ready, the remedy."""
    listings = all_phones(call.settings, call.device)
    rows = [(row.serial, row.state, row.model or "", row.remedy) for row in listings]
    call.output.table(
        list(map(asdict, listings)), ("SERIAL", "STATE", "MODEL", ""), rows, f"No phone is attached. {Advice.ATTACH()}"
    )


@command(DEVICE)
def connect(
    call: Call,
    address: Annotated[str | None, Argument(help="HOST or HOST:PORT; for HarmonyOS, hdc:IP:PORT.")] = None,
    tcpip: Annotated[bool, "Switch the cabled phone to Wi-Fi, and connect to it."] = False,
    port: Annotated[int, Option(min=1024, max=65535, help="The port for --tcpip.")] = 5555,
) -> None:
    """Connect to a phone over the network."""
    if bool(address) == tcpip:
        raise UsageError("Give an address, or --tcpip for a phone that is on a cable.")
    if address and (target := _for_hdc(address)) is not None:
        serial = backend.connect(call.settings, target)
        return call.output.done(f"Connected to {serial}.", serial=serial)
    address = address or wireless.enable_tcpip(open_shell(call.settings, call.device), port)
    # After the switch, the phone's adb takes a moment to listen again.
    deadline = time.monotonic() + (_RESTART_SECONDS if tcpip else 0)
    while True:
        try:
            serial = wireless.connect(adb_server(call.settings, call.device), address)
            break
        except DeviceUnavailable:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.5)
    caution = " This link is not encrypted: use it only on a network that you trust." if tcpip else ""
    return call.output.done(f"Connected to {serial}.{caution}", serial=serial)


def _for_hdc(address: str) -> str | None:
    name, _, target = address.partition(":")
    return target.strip() if name.strip().lower() == "hdc" else None


@command(DEVICE)
def disconnect(
    call: Call, address: Annotated[str | None, Argument(help="With none, every Android one.")] = None
) -> None:
    """Disconnect a phone that is on the network."""
    if address and (target := _for_hdc(address)) is not None:
        backend.disconnect(call.settings, target)
    else:
        wireless.disconnect(adb_server(call.settings, call.device), address)
    call.output.done(f"Disconnected {address or 'every phone that was on the network'}.")


@command(DEVICE)
def pair(
    call: Call,
    address: Annotated[str, Argument(help="HOST:PORT, from the phone's pairing dialog.")],
    code: Annotated[str | None, Argument(help="Asked for if it is left out.")] = None,
) -> None:
    """Pair with a phone's wireless debugging (Android 11 and later)."""
    wireless.pair(adb_server(call.settings, call.device), address, code or prompts.hidden("Pairing code"))
    call.output.done(
        "Paired. Now run `phonewright connect` with the address on the Wireless debugging page; its port differs."
    )
