"""Give an agent a phone that it cannot misuse, and replay its work with no model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from phonewright.errors import Pending, PhonewrightError, Refused

if TYPE_CHECKING:
    from phonewright.gate.results import Result
    from phonewright.phone import Phone, connect

__all__ = ["Pending", "Phone", "PhonewrightError", "Refused", "Result", "connect"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `phonewright --help` and the simulator do not pay for the whole core.
    if name in __all__:
        return getattr(import_module("phonewright.phone"), name)
    raise AttributeError(f"module 'phonewright' has no attribute {name!r}")
