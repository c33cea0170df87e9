"""What a stand-in `emulator` program does."""

import json
import secrets
from pathlib import Path

from phonewright.sim.remote import SimError, exchange


def run_emulator(adb_port, folder, port, *, boot_seconds=0.3, wipe=False):
    """Boots `emulator-PORT` for a stand-in `emulator` program, and returns when its console on PORT gets `kill`.

    `folder` is the AVD's, NAME.avd: the phone's data and snapshots last as long as it does. adb lists the phone
    as offline for the first half of the boot, and `sys.boot_completed` is set at its end. As the emulator does,
    this makes ~/.emulator_console_auth_token if there is none, and an empty one switches authentication off.
    """
    token_file = Path.home() / ".emulator_console_auth_token"
    data_file = folder / "userdata-qemu.img"
    if not token_file.exists():
        token_file.write_text(secrets.token_urlsafe(12), encoding="ascii")
    if wipe or not data_file.exists():
        data_file.write_text(secrets.token_hex(8), encoding="ascii")
    token, data = (file.read_text(encoding="ascii").strip() for file in (token_file, data_file))
    asked = {"avd": folder.stem, "data": data, "port": port, "token": token, "boot_seconds": boot_seconds}
    answer = exchange(adb_port, f"host:sim-emulator:{json.dumps(asked)}", timeout=None)
    if answer.startswith(b"FAIL"):
        raise SimError(answer[8:].decode())
