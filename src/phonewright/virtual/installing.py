"""Fetching what a phone needs. Only the owner accepts a licence."""

from collections.abc import Sequence

from phonewright.devices.sdk import packages
from phonewright.devices.sdk.images import Image
from phonewright.devices.sdk.locate import Sdk
from phonewright.devices.sdk.parse import Licence
from phonewright.gate.consent import ApprovalSpec
from phonewright.gate.owner import Owner
from phonewright.virtual.operation import Operation

_TERMS = "https://developer.android.com/studio/terms"


def install_for(operation: Operation, sdk: Sdk, image: Image, licensee: Owner | None) -> None:
    """A `licensee` has accepted beforehand whichever licences there are."""
    if not packages.missing_for(sdk, image):
        return
    # In the SDK, which other home folders share.
    with operation.locked(sdk.root / ".phonewright.lock", "the SDK", patient=True):
        accepted = [packages.ANY_LICENCE] if licensee else []
        if missing := packages.missing_for(sdk, image):
            operation.commit()
            operation.entry.decisions += ["licences accepted: by the owner's own command"] if licensee else []
            operation.watch.tell(f"Needed from Google: {', '.join(missing)}.")
        while missing and (unaccepted := packages.install(sdk, missing, accepted, operation.watch)):
            operation.commit(operation.consent(_acceptance(unaccepted, missing), text=_text(unaccepted)))
            accepted += unaccepted


def _acceptance(licences: Sequence[Licence], wanted: Sequence[str]) -> ApprovalSpec:
    if packages.ANY_LICENCE in licences:
        title, reading = "Accepting the Android SDK's licences", f"This SDK shows no text. Google's terms: {_TERMS}"
    else:
        names = " and ".join(licence.name for licence in licences)
        title, reading = f"Accepting {names}", "To read it at a terminal: phonewright approvals ID"
    return ApprovalSpec(
        title,
        "it is an agreement between you and Google",
        "always",
        (f"For: {', '.join(wanted)}", reading),
        bound_to=" ".join(licence.digest for licence in licences),
    )


def _text(licences: Sequence[Licence]) -> str:
    return "\n\n".join(f"{licence.name}\n\n{licence.text}" for licence in licences if licence.text)
