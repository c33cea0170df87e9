"""What `am instrument` prints, and what counts as movement between two trees."""

import base64

import pytest
from support.dumps import button, dump, line, screen_of, text

from phonewright.devices.android.resident import snapshot
from phonewright.devices.android.resident.helpers import Unusable
from phonewright.devices.android.resident.motion import changed_nodes

XML = dump(text("Zoë 你好 🙂" * 40, line(1)))
RESULT = """\
INSTRUMENTATION_RESULT: agentDeviceProtocol=android-snapshot-helper-v1
INSTRUMENTATION_RESULT: captureMode=active-window
INSTRUMENTATION_RESULT: ok=true
INSTRUMENTATION_RESULT: truncated=false
INSTRUMENTATION_CODE: 0
"""
NOT_STARTED = """\
INSTRUMENTATION_STATUS: Error=Unable to find instrumentation info for: ComponentInfo{x/x.SnapshotInstrumentation}
INSTRUMENTATION_STATUS: id=ActivityManagerService
INSTRUMENTATION_STATUS_CODE: -1
android.util.AndroidException: INSTRUMENTATION_FAILED: x/x.SnapshotInstrumentation
"""


def chunks(size=100):
    pieces = [XML[at : at + size] for at in range(0, len(XML), size)]
    return [
        f"INSTRUMENTATION_STATUS: payloadBase64={base64.b64encode(piece).decode()}\n"
        f"INSTRUMENTATION_STATUS: chunkCount={len(pieces)}\nINSTRUMENTATION_STATUS: chunkIndex={index}\n"
        "INSTRUMENTATION_STATUS_CODE: 1\n"
        for index, piece in enumerate(pieces)
    ]


def test_chunks_are_joined_by_index_even_where_they_split_a_character():
    taken = snapshot.parse("".join([*reversed(chunks()), RESULT]).replace("\n", "\r\n"))
    assert taken.tree.nodes[1].text == "Zoë 你好 🙂" * 40 and not taken.has_layers


@pytest.mark.parametrize(
    ("said", "why"),
    [
        ("".join([*chunks()[:4], *chunks()[5:], RESULT]), "damaged"),
        ("".join([*chunks(), RESULT]).replace("payloadBase64=", "payloadBase64=*"), "damaged"),
        (RESULT, "damaged"),
        ("".join(chunks()), "did not start"),
        (NOT_STARTED, "did not start"),
        ("INSTRUMENTATION_RESULT: shortMsg=Process crashed.\nINSTRUMENTATION_CODE: 0\n", "crashed"),
    ],
    ids=range(6),
)
def test_anything_less_than_a_whole_answer_is_refused(said, why):
    with pytest.raises(Unusable, match=why):
        snapshot.parse(said)


def test_its_error_message_is_not_passed_on():
    failure = "ok=false\nINSTRUMENTATION_RESULT: errorType=java.lang.Error\nINSTRUMENTATION_RESULT: message=PIN 4821"
    with pytest.raises(Unusable, match=r"failed \(Error\)") as raised:
        snapshot.parse(RESULT.replace("ok=true", failure))
    assert "4821" not in raised.value.message


def page(clock="0:09", width=100, beside=0, below=0, label="Pay"):
    return screen_of(
        text(clock, (0, 100, width, 200)),
        button("Resend", (width + beside, 100, width + beside + 300, 200)),
        button(label, (below, 500, below + 300, 600)),
    )


@pytest.mark.parametrize(
    ("later", "changed"),
    [
        (page("0:10", width=112), set()),
        (page("10:00…"), set()),
        (page("0:10", beside=200), {"Resend"}),
        (page("0:10", below=3), {"Pay"}),
        (page(beside=3), {"Resend"}),
        (page(label="Cancel"), {"Pay", "Cancel"}),
    ],
)
def test_a_clock_may_tick_and_nudge_its_row_and_nothing_else_may_move(later, changed):
    assert {node.text for node in changed_nodes(page(), later)} == changed
