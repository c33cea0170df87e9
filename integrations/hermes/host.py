"""What the plugin needs of Hermes beyond `ctx`. Hermes does not promise its modules, so each is found when needed."""

import importlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

PLUGIN = "phonewright"


def find(path: str) -> Callable[..., Any] | None:
    """A function such as "tools.interrupt.is_interrupted", if this Hermes has it."""
    module, _, name = path.rpartition(".")
    try:
        return getattr(importlib.import_module(module), name, None)
    except ImportError:
        return None


def home() -> Path:
    return Path(importlib.import_module("hermes_constants").get_hermes_home())


def data_folder(name: str) -> Path:
    (folder := home() / "plugin-data" / PLUGIN / name).mkdir(parents=True, exist_ok=True)
    return folder


def configured(*keys: str) -> Any:
    """A value from config.yaml, or None."""
    found = load() if (load := find("hermes_cli.config.load_config")) else None
    for key in keys:
        found = found.get(key) if isinstance(found, dict) else None
    return found


def setting(ctx: Any, name: str) -> Any:
    """Where Hermes has no plugin settings, they are read from the place in which later releases keep them."""
    if hasattr(ctx, "get_config"):
        return ctx.get_config(name, None)
    return configured("plugins", "entries", PLUGIN, "settings", name)


def is_interrupted() -> bool:
    return bool((check := find("tools.interrupt.is_interrupted")) and check())


def platform() -> str:
    """The platform of the chat that the current tool call belongs to. Empty at a terminal."""
    read = find("gateway.session_context.get_session_env") or os.environ.get
    return str(read("HERMES_SESSION_PLATFORM", "") or "")


def time_zone() -> str | None:
    """The time zone of Hermes's cron, where it is not this computer's."""
    zone = read() if (read := find("hermes_time.get_timezone")) else None
    return str(zone) if zone else None
