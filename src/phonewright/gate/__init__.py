"""The one gate that every action passes, with its context, screen reader, lease and journal."""

from phonewright.gate.action import Action
from phonewright.gate.approver import ApprovalSpec
from phonewright.gate.context import POLL_SECONDS, ActionContext
from phonewright.gate.gate import Gate
from phonewright.gate.home import Home
from phonewright.gate.hooks import ApprovedScope, Hooks
from phonewright.gate.owner import Owner
from phonewright.gate.results import Result
from phonewright.gate.session import WaitOptions
