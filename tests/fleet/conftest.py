"""Temporal's own development server, on loopback, and hosts that are each a real worker with a home folder."""

import asyncio
import ipaddress
import json
import os
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from support import QUICK, ROOT, need
from support.cli import PROGRAM
from support.several_phones import BUY, CLAIM, simulator, until

from phonewright.config import load_settings
from phonewright.gate.home import Home
from phonewright.routines.library import Library
from phonewright.routines.routine import Content

SECRET = "Zq7walrus-Kx4heron"
ROUTINES = {
    "claim": CLAIM,
    "buy": BUY,
    "home": 'key("home")',
    "search": 'PARAMS = {"word": "tea"}\nopen_app("Shop")\ntype_text(PARAMS["word"], id="search")',
    "private": """open_app("Shop")
print(read_text("Green coffee"))
type_secret("word", id="search")
tap("Nothing like it")""",
    "pause": 'import time\nopen_app("Shop")\ntime.sleep(3)\ntap("Rewards")',
    "slow": 'import time\nopen_app("Shop")\ntap("Add", inside="Green tea")\ntime.sleep(200)\ntap("Rewards")',
}


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """For processes that outlive a test, and so cannot have its settings."""
    folder, ours = tmp_path_factory.mktemp("fleet"), ("PHONEWRIGHT_", "ANDROID_", "OHOS_", "TEMPORAL_")
    absent = {f"PHONEWRIGHT_{name}": str(folder / name) for name in ("HOME", "ADB", "HDC", "XCRUN", "SDK")}
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | QUICK | absent


@pytest.fixture(scope="module")
def temporal(env):
    """Its port. Each namespace is a fleet of its own."""
    program = shutil.which("temporal", path=ROOT / ".venv" / "temporal" / "bin") or shutil.which("temporal")
    need(program, "Temporal's command line is not installed; .ci/run installs it")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [program, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port)]
    command += ["--disable-config-file", "--disable-config-env", "--log-level", "never"]
    command += ["-n", "dying", "-n", "silent", "-n", "empty"]
    command += ["--dynamic-config-value", "frontend.enableServerVersionCheck=false"]
    with subprocess.Popen(
        command, env=env | {"TEMPORAL_VERSION_CHECK_DISABLED": "1"}, stdout=subprocess.PIPE
    ) as server:
        try:
            assert any(b"Temporal Server:" in line for line in server.stdout), "Temporal did not start"
            yield port
        finally:
            server.kill()


@pytest.fixture(scope="module")
def crowd(env):
    with simulator(4, env) as started:
        yield started


@pytest.fixture(scope="module")
def start_hosts(env, temporal, crowd, tmp_path_factory):
    """Given each host's options by its name, it returns them once they all offer their phones."""
    address, _ = crowd

    def start(name, options, namespace):
        folder = tmp_path_factory.mktemp(name)
        (folder / "sim.json").write_text(json.dumps(address))
        home = stack.enter_context(Home(load_settings(home=folder)))
        home.vault.set("word", SECRET, apps=["com.example.shop"])
        for routine, code in ROUTINES.items():
            home.routine_approvals.grant(routine, Library(home).add(routine, Content(code)).digest)
        Library(home).add("draft", Content('key("back")'))
        own = {"PHONEWRIGHT_HOME": str(folder), "ANDROID_ADB_SERVER_PORT": str(address["port"])}
        own |= {"PHONEWRIGHT_FLEET_ADDRESS": f"127.0.0.1:{temporal}", "PHONEWRIGHT_FLEET_NAMESPACE": namespace}
        log = folder / "worker.log"
        # With no terminal, --unlock needs it.
        home.passphrase.set("correct horse" if "--unlock" in options else None)
        (phrase := folder / "phrase").write_text("correct horse\n")
        with log.open("wb") as output, phrase.open("rb") as given:
            command = [*PROGRAM, "fleet", "worker", "--name", name, *options.split()]
            process = subprocess.Popen(command, env=env | own, stdin=given, stdout=output, stderr=output)
        stack.callback(process.wait)
        stack.callback(process.kill)
        return SimpleNamespace(home=home, folder=folder, process=process, said=lambda: log.read_text("utf-8"))

    def start_all(namespace, **options):
        hosts = {name: start(name, each, namespace) for name, each in options.items()}
        for host in hosts.values():
            until(lambda host=host: "Ctrl+C" in host.said() or host.process.poll() is not None)
            assert host.process.poll() is None, host.said()
            host.home.passphrase.set(None)
        return SimpleNamespace(**hosts)

    with ExitStack() as stack:
        yield start_all


@pytest.fixture(scope="module")
def two_hosts(start_hosts):
    a = "-d sim,sim-2,twin --tag sim=shop,blue --tag sim-2=shop"
    return start_hosts(
        "default", a=a, b=f"-d sim-3,twin --tag sim-3=shop --unlock --routine draft,{','.join(ROUTINES)}"
    )


@pytest.fixture
def sims(crowd):
    for remote in crowd[1].values():
        remote.reset()
    return crowd[1]


@pytest.fixture
def fleet(cli, temporal, monkeypatch):
    """Runs a `fleet` command, from a computer that has no phone."""
    monkeypatch.setenv("PHONEWRIGHT_FLEET_ADDRESS", f"127.0.0.1:{temporal}")
    return lambda line: cli("fleet", *line.split(), "--json")


@pytest.fixture
def hosts(two_hosts, sims):
    yield two_hosts
    for host in vars(two_hosts).values():
        with suppress(FileNotFoundError):
            (host.folder / "policy.toml").unlink()


@pytest.fixture
def pem(tmp_path):
    """A certificate for this computer that vouches for itself, and its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate, form = draft.add_extension(names, False).sign(key, hashes.SHA256()), serialization.Encoding.PEM
    (tmp_path / "cert.pem").write_bytes(certificate.public_bytes(form))
    (tmp_path / "key.pem").write_bytes(
        key.private_bytes(form, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return tmp_path / "cert.pem", tmp_path / "key.pem"


@pytest.fixture
def tls_port(pem, temporal):
    """The development server has no TLS, so this ends it in front, and demands the client's certificate."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=pem[0])
    context.load_cert_chain(*pem)
    context.verify_mode = ssl.CERT_REQUIRED
    context.set_alpn_protocols(["h2"])

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", temporal)
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    with asyncio.Runner() as runner:
        server, stop = runner.run(asyncio.start_server(relay, "127.0.0.1", 0, ssl=context)), asyncio.Event()
        (thread := threading.Thread(target=runner.run, args=[stop.wait()])).start()
        yield server.sockets[0].getsockname()[1]
        runner.get_loop().call_soon_threadsafe(stop.set)
        thread.join()
        server.close()
