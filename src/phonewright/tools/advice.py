"""Advice in terms of the tools that an agent has."""

from phonewright.advice import Advice, worded

_WORDINGS = {
    Advice.ATTACH: "Turn on USB debugging in the phone's Developer options and plug it in.",
    Advice.PICK_PHONE: "Pick one with phone_pick.",
    Advice.SEVERAL_PHONES: "Several phones are attached. Pick one by its serial, with phone_pick.",
    Advice.LIST_PHONES: "phone_devices lists the phones.",
    Advice.LIST_APPS: "phone_apps lists them.",
    Advice.LIST_REQUESTS: "Give the approval_id or handoff_id of a pending result.",
    Advice.APPROVE_AND_REPEAT: "When the owner has approved {request}, make the same call again.",
    Advice.APPROVE_AND_GO_ON: "{cause} When the owner has approved {request}, the work can go on.",
    Advice.START_RECORDING: "Start with phone_routine_record.",
    Advice.END_RECORDING: ("Keep it with phone_routine_stop, or drop it with phone_routine_stop and discard=true."),
    Advice.RECORD_SOMETHING: ("Do the task first, or drop the recording with phone_routine_stop and discard=true."),
    Advice.FINISH_STEP: (
        "It goes on: finish that step, then stop again. Or pass incomplete=true to leave it to the owner, or "
        "discard=true."
    ),
    Advice.LIST_ROUTINES: "phone_routine_list shows those that there are.",
    Advice.ADD_IMAGE: "Pass it in images.",
    Advice.GIVE_PARAM: "Give {name} in params.",
    Advice.RAISE_TIMEOUT: "Raise it with the argument timeout.",
    Advice.RUN: "Start one with phone_routine_run.",
    Advice.RESUME: "phone_routine_resume goes on from here.",
    Advice.SKIP_OR_RETRY: (
        'Look at the phone. Then resume with stopped_step="skip" if it did, or with stopped_step="retry" if it did not.'
    ),
    Advice.RESUME_PLAINLY: "Resume without stopped_step.",
    Advice.RESUME_OR_RESTART: (
        "Put the phone where it stopped and run phone_routine_resume, or ask the owner to start again with "
        "`phonewright routine run {routine} --restart`."
    ),
    Advice.FIX: "If the app has changed, phone_routine_fix can mend it.",
    Advice.RESTART_FIX: (
        "If that is meant, ask the owner to start again with `phonewright routine fix {routine} --restart`."
    ),
    Advice.MAKE_EMULATOR: "virtual_up makes one.",
    Advice.START_EMULATOR: "Call virtual_up first.",
    Advice.EMULATOR_NOT_READY: "It is not ready. {cause} Call virtual_up.",
    Advice.WAIT_FOR_BOOT: (
        "Call virtual_up to wait longer. If it is stuck, call virtual_down and then virtual_up with cold=true."
    ),
    Advice.STOP_EMULATOR: "To start it in another way, call virtual_down first.",
    Advice.RENAME_OR_DESTROY: "Give the new phone another name, or call virtual_destroy first.",
}


def in_tool_terms(text: str) -> str:
    return worded(text, _WORDINGS)
