"""The policy that is in force, and the editor of its file."""

from typing import Any

from markupsafe import escape
from starlette.responses import JSONResponse, Response

from phonewright.devices.discovery import installed_packages
from phonewright.errors import BadPolicy, UsageError
from phonewright.gate import owner_setup
from phonewright.policy.file import check_policy, policy_text, save_policy
from phonewright.server.panel.policy_words import AppNames, apps_text, mode_text
from phonewright.server.panel.request import Pages, PanelRequest, wants_json
from phonewright.server.panel.setup_access import need_proof
from phonewright.server.panel.setup_apps import installed_apps, policy_in_force

pages = Pages("setup")


@pages.get("setup/policy")
def editor(req: PanelRequest) -> Response:
    text = policy_text(req.home.settings.home)
    # Escaped here, so that it is not also rewritten for reading, and then saved that way.
    file: dict[str, Any] = {"text": escape(text), "was": req.home.cipher.digest(text)}
    try:
        policy = policy_in_force(req)
    except BadPolicy as error:
        return req.page("setup_policy.html", problem=_mistake(error), line=error.details.get("line"), **file)
    return req.page(
        "setup_policy.html",
        problem=None,
        line=None,
        policy=policy,
        mode=mode_text(policy),
        apps=apps_text(policy, AppNames(installed_apps(req))),
        warnings=owner_setup.unknown_packages(req.home, lambda: installed_packages(req.home.settings)),
        **file,
    )


@pages.post("setup/policy/check")
def check(req: PanelRequest) -> Response:
    """For the editor, while the owner types. It saves nothing."""
    try:
        check_policy(req["text"])
    except BadPolicy as error:
        return JSONResponse({"status": "done", "message": _mistake(error), "line": error.details["line"]})
    return JSONResponse({"status": "done", "message": "", "line": None})


@pages.post("setup/policy")
def save(req: PanelRequest) -> Response:
    need_proof(req, "change the policy")
    with req.home.store.transaction():
        if req["was"] != req.home.cipher.digest(policy_text(req.home.settings.home)):
            raise UsageError("The file has been changed since this page was loaded.", "Copy your edit, and reload.")
        try:
            save_policy(req.home.settings.home, req["text"].removeprefix("\ufeff"))
        except BadPolicy as error:
            if not wants_json(req.request):
                raise
            # As it stands: the panel's wording would curl the straight quotes that it asks for.
            return JSONResponse({"status": "failed", "message": f"{_mistake(error)} It was not saved."}, 400)
    return req.done("Saved. It holds on every phone from the next action.", "setup/policy")


@pages.post("setup/refill")
def refill(req: PanelRequest) -> Response:
    req.owner.refill_budgets()
    return req.done("The budgets are full again.")


def _mistake(error: BadPolicy) -> str:
    return "Line {line}: {reason}.".format(**error.details) if "line" in error.details else error.message
