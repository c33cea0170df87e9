"""What device care and the emulator toolbox share: argument types, policy checks and their Python methods."""

import difflib
import inspect
import re
from collections.abc import Callable
from functools import wraps
from os import PathLike, fspath
from typing import Annotated, Any, TypeVar, cast

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from phonewright.devices.android.apps import Package, read_packages
from phonewright.devices.protocol import Capability, Device
from phonewright.errors import AppNotAllowed, AppNotFound, Refused, Unsupported, UsageError, explain
from phonewright.gate import ActionContext, Result

Model = TypeVar("Model", bound=BaseModel)
Method = TypeVar("Method", bound=Callable[..., Result])


def _package(given: str) -> str:
    if not re.fullmatch(r"android|[a-z]\w*(\.[a-z]\w*)+", name := given.strip(), re.ASCII | re.I):
        raise ValueError("it is not a package name such as com.example.shop")
    return name


PackageName = Annotated[str, Field(max_length=255), AfterValidator(_package)]


def build(kind: type[Model], /, **given: Any) -> Model:
    """Checks a caller's arguments. Those that are None count as not given."""
    given = {name: fspath(value) if isinstance(value, PathLike) else value for name, value in given.items()}
    try:
        return kind.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise UsageError(f"{explain(error)}.") from None


def performs(kind: type[BaseModel]) -> Callable[[Method], Method]:
    """Implements a bare method: its arguments make the action that it hands to `self._perform`."""

    def implement(declared: Method) -> Method:
        @wraps(declared)
        def method(*args: Any, **kwargs: Any) -> Any:
            given = inspect.signature(declared).bind(*args, **kwargs).arguments
            return given.pop("self")._perform(build(kind, **given))

        method.__doc__ = kind.__doc__
        return cast(Method, method)

    return implement


def need_android(device: Device, family: str) -> None:
    if Capability.UPKEEP not in device.capabilities:
        raise Unsupported(f"{family} is only for Android, and {device.serial} is another kind of phone.")


def is_off_limits(ctx: ActionContext, package: str) -> bool:
    """Whether the policy hides the app altogether. It hides none from the owner, whose apps they are."""
    return not ctx.enforcer.rules.by_owner and ctx.enforcer.access(package) in ("blocked", "excluded")


def refuse_if_off_limits(ctx: ActionContext, package: str) -> None:
    if is_off_limits(ctx, package):
        ctx.enforcer.admit(package)


def refuse_if_limited_to_apps(ctx: ActionContext, what: str) -> None:
    if ctx.enforcer.rules.app_lists and not ctx.enforcer.rules.by_owner:
        raise AppNotAllowed(f"This work is limited to certain apps, and {what} cannot be.")


def package_named(ctx: ActionContext, packages: dict[str, Package], name: str) -> Package:
    """Finds a package in any letter case, so that commands get the phone's own spelling."""
    refuse_if_off_limits(ctx, name)
    alike = [package for package in packages.values() if package.name.lower() == name.lower()]
    if found := packages.get(name) or (alike[0] if len(alike) == 1 else None):
        return found
    close = [each for each in difflib.get_close_matches(name, packages, cutoff=0.85) if not is_off_limits(ctx, each)]
    raise AppNotFound(
        f"{name} is not installed.", f"Did you mean {close[0]}?" if close else "Check the package's name."
    )


def third_party_app(ctx: ActionContext, name: str) -> Package:
    refuse_if_off_limits(ctx, name)
    package = package_named(ctx, read_packages(ctx.shell()), name)
    if not package.is_ordinary_app:
        raise Refused(f"{package.name} is part of the system.", "This is only for apps that were installed later.")
    return package
