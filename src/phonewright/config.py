"""Typed settings, read from the environment."""

import re
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from phonewright.errors import SettingsError, explain

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

# Sockets, sleeps and SQLite all overflow on numbers that are large enough.
Limit = Annotated[float, Field(gt=0, le=10**6)]
Wait = Annotated[float, Field(ge=0, le=10**6)]


def _absolute(path: Path) -> Path:
    try:
        return path.expanduser().absolute()
    except RuntimeError:
        raise ValueError(f"the user in {path.parts[0]} is not known") from None


class Settings(BaseSettings):
    """Each field is `PHONEWRIGHT_<NAME>`, except those that adb and hdc already name."""

    model_config = SettingsConfigDict(env_prefix="PHONEWRIGHT_", env_ignore_empty=True, frozen=True)

    home: Annotated[Path, AfterValidator(_absolute)] = Field(
        default_factory=lambda: user_data_path("phonewright", appauthor=False)
    )
    serial: str | None = Field(default=None, validation_alias="ANDROID_SERIAL")
    adb_host: str = Field(default="127.0.0.1", validation_alias="ANDROID_ADB_SERVER_HOST")
    adb_port: int = Field(default=5037, ge=1, le=65535, validation_alias="ANDROID_ADB_SERVER_PORT")
    adb: Path | None = None
    #: WebDriverAgent, for an iPhone: a URL, or ID=URL for each of several, with commas between.
    wda_url: str | None = None
    xcrun: Path | None = None
    hdc: Path | None = None
    hdc_port: int | None = Field(default=None, ge=1, le=65535, validation_alias="OHOS_HDC_SERVER_PORT")
    #: The Android SDK, for virtual phones. With this set, no other place is tried.
    sdk: Annotated[Path, AfterValidator(_absolute)] | None = None
    boot_timeout: Limit = 300

    #: Above the 10 s after which a dump of a restless screen gives up by itself.
    command_timeout: Limit = 25
    settle_timeout: Wait = 2
    find_timeout: Wait = 5
    busy_timeout: Wait = 10
    #: A dump takes longer than this, so a new read would be no fresher than one this young.
    reuse_read_seconds: Wait = 1
    #: On the resident path, a screen is at rest once it has been the same for this long.
    quiet_seconds: Wait = 0.15
    #: With the `ocr` extra installed, read the text of screens that have no tree.
    ocr: bool = True
    sim_idle_seconds: Limit = 1800
    trace_entries: int = Field(default=5000, ge=1, le=10**9)
    trace_days: Limit = 30

    #: For the built-in agent.
    base_url: str | None = None
    model: str | None = None
    api_key: SecretStr | None = None

    #: The address by which others reach `serve`, such as a reverse proxy's.
    url: str | None = None
    agent_token: SecretStr | None = None
    operator_token: SecretStr | None = None
    #: An MCP call that takes longer answers with an id, and goes on. Clients give up after a minute.
    call_seconds: Limit = 50
    requests_per_minute: int = Field(default=1200, ge=1, le=10**9)

    #: A Temporal cluster, as HOST:PORT. There is no default, so that nothing is contacted unasked.
    fleet_address: str | None = None
    fleet_namespace: str = "default"
    fleet_api_key: SecretStr | None = None
    #: By default it is on, except to this computer with no key or certificate.
    fleet_tls: bool | None = None
    fleet_ca: Annotated[Path, AfterValidator(_absolute)] | None = None
    fleet_cert: Annotated[Path, AfterValidator(_absolute)] | None = None
    fleet_cert_key: Annotated[Path, AfterValidator(_absolute)] | None = None
    #: A host or a cluster that is silent for this long is taken to have gone.
    fleet_timeout: float = Field(default=20, ge=2, le=3600)


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        field = rf"\b({'|'.join(Settings.model_fields)}): "
        complaint = re.sub(field, lambda found: f"PHONEWRIGHT_{found[1].upper()}: ", explain(error))
        raise SettingsError(f"A setting is not valid. {complaint}.", "Correct or unset that variable.") from None
