"""What `doctor` says of the SDK. It is never a problem: a real phone needs none."""

import os
import shutil
from collections.abc import Iterator

from phonewright.config import Settings
from phonewright.devices.protocol import Finding
from phonewright.devices.sdk.advice import java_remedy
from phonewright.devices.sdk.emulator import check_acceleration
from phonewright.devices.sdk.locate import find_sdk
from phonewright.devices.sdk.programs import Watch
from phonewright.errors import SdkError

_SUBJECT = "virtual phones"


def examine_sdk(settings: Settings, *, has_phone: bool) -> Iterator[Finding]:
    """Report whether virtual phones can run. Someone who has a phone gets one line."""
    try:
        sdk = find_sdk(settings)
        sdk.script("avdmanager")
        if has_phone:
            yield Finding("ok", _SUBJECT, f"the Android SDK is in {sdk.root}")
        elif not (os.environ.get("JAVA_HOME") or shutil.which("java")):
            yield Finding("warning", _SUBJECT, f"the SDK in {sdk.root} needs Java, and none was found", java_remedy())
        else:
            speed = f" ({check_acceleration(sdk, Watch()).rstrip('.')})" if sdk.has("emulator") else ""
            yield Finding("ok", _SUBJECT, f"`phonewright up` starts one, with the SDK in {sdk.root}{speed}")
    except SdkError as error:
        if has_phone:
            yield Finding("ok", _SUBJECT, "not set up; `phonewright up` says how, if you want one")
        else:
            yield Finding("warning", _SUBJECT, error.message, error.remedy)
