"""Reaching the Temporal cluster that the owner has named, and no other."""

import logging
import re
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from temporalio.api.enums.v1 import DescribeTaskQueueMode, TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig
from temporalio.service import RetryConfig, RPCError, RPCStatusCode, TLSConfig

from phonewright.config import Settings
from phonewright.devices.connection import is_loopback
from phonewright.errors import FleetError, SettingsError
from phonewright.fleet.messages import QUEUE

T = TypeVar("T")
_CHECK = "Check that it is running, and the PHONEWRIGHT_FLEET_ settings."


async def connect(settings: Settings) -> Client:
    address = (settings.fleet_address or "").strip()
    if not (found := re.fullmatch(r"(?:\[([\da-fA-F:]+)\]|([\w.-]+)):\d{1,5}", address)):
        said = "PHONEWRIGHT_FLEET_ADDRESS is not HOST:PORT." if address else "No Temporal cluster is named."
        raise SettingsError(said, "Set PHONEWRIGHT_FLEET_ADDRESS to its HOST:PORT, with no https:// in front.")
    key = settings.fleet_api_key.get_secret_value().strip() if settings.fleet_api_key else None
    if key and not (key.isascii() and key.isprintable()):
        raise SettingsError("PHONEWRIGHT_FLEET_API_KEY is not one line of plain text.", "Copy it again.")
    tls = _tls(settings, is_local=is_loopback(found[1] or found[2]))
    try:
        return await Client.connect(
            address,
            namespace=settings.fleet_namespace.strip(),
            api_key=key,
            tls=tls,
            connect_timeout=timedelta(seconds=settings.fleet_timeout),
            retry_config=RetryConfig(max_elapsed_time_millis=int(settings.fleet_timeout * 1000)),
            identity="phonewright",
            runtime=_runtime(),
        )
    except (RuntimeError, ValueError) as error:
        # The library's text is a nest of types, with the cause in the innermost.
        cause = (re.findall(r'(?:message: "|InvalidCertificate\(|AlertReceived\()([^"()]+)', str(error)) or [error])[-1]
        how = "with" if tls else "without"
        raise FleetError(f"Temporal at {address} cannot be reached {how} TLS: {cause}.", _CHECK) from None


async def workers(client: Client, seconds: float) -> list[str]:
    """The identities of those that have asked for work in the last few minutes."""
    kind = TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW
    describe = partial(client.workflow_service.describe_task_queue, retry=True, timeout=timedelta(seconds=seconds))
    asking = partial(DescribeTaskQueueRequest, namespace=client.namespace, task_queue=TaskQueue(name=QUEUE))
    # A queue has four partitions or more. This answer is fresh, but has only those who reached the first.
    pollers = list((await describe(asking(task_queue_type=kind))).pollers)
    try:
        # This one covers them all, and may be a few seconds old.
        mode = DescribeTaskQueueMode.DESCRIBE_TASK_QUEUE_MODE_ENHANCED
        whole = await describe(asking(api_mode=mode, task_queue_types=[kind], report_pollers=True))
        pollers += [each for version in whole.versions_info.values() for each in version.types_info[kind].pollers]
    except RPCError as error:
        if error.status not in (RPCStatusCode.UNIMPLEMENTED, RPCStatusCode.INVALID_ARGUMENT):
            raise
    return sorted({poller.identity for poller in pollers})


async def if_found(request: Awaitable[T]) -> T | None:
    try:
        return await request
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise
        return None


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except RPCError as error:
        is_turned_away = error.status in (RPCStatusCode.UNAUTHENTICATED, RPCStatusCode.PERMISSION_DENIED)
        remedy = "Check PHONEWRIGHT_FLEET_API_KEY and PHONEWRIGHT_FLEET_NAMESPACE." if is_turned_away else _CHECK
        raise FleetError(f"A call to Temporal failed: {error.message.rstrip('.')}.", remedy) from None
    except TimeoutError:
        raise FleetError("Temporal did not answer in time.", _CHECK) from None


def _tls(settings: Settings, *, is_local: bool) -> TLSConfig | bool:
    files = (settings.fleet_ca, settings.fleet_cert, settings.fleet_cert_key)
    if bool(settings.fleet_cert) != bool(settings.fleet_cert_key):
        raise SettingsError("PHONEWRIGHT_FLEET_CERT and PHONEWRIGHT_FLEET_CERT_KEY go together.", "Set both.")
    if settings.fleet_tls is False:
        if any(files) or (settings.fleet_api_key and not is_local):
            raise SettingsError("A key or a certificate is set, and TLS is off.", "Unset PHONEWRIGHT_FLEET_TLS.")
        return False
    if is_local and not (settings.fleet_tls or settings.fleet_api_key or any(files)):
        return False
    authority, certificate, key = (_read(file) if file else None for file in files)
    return TLSConfig(server_root_ca_cert=authority, client_cert=certificate, client_private_key=key)


def _read(file: Path) -> bytes:
    try:
        pem = file.read_bytes().removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        raise SettingsError(f"{file} cannot be read: {error.strerror}.", "Correct that setting.") from None
    if b"-----BEGIN " not in pem:
        raise SettingsError(f"{file} is not a PEM file.", "Give the form that starts with -----BEGIN.")
    return pem


@cache
def _runtime() -> Runtime:
    """By default the library logs to the console, and tells the cluster about this computer."""
    logs = LoggingConfig("ERROR", LogForwardingConfig(logging.getLogger(__name__)))
    telemetry = TelemetryConfig(logging=logs)
    return Runtime(telemetry=telemetry, worker_heartbeat_interval=None, disable_environment_info=True)
