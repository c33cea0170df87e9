"""Commands that serve agents and the panel, and that print the tokens and links to reach them."""

import io
import sys
from contextlib import suppress
from typing import Annotated, Literal
from urllib.parse import urlsplit

import anyio
import segno
from typer import Argument, Option

from phonewright.cli import prompts
from phonewright.cli.call import DEVICE, RESTRICTIONS, Call, command
from phonewright.cli.commands.schedules import stopping_tidily
from phonewright.cli.output import progress
from phonewright.devices.connection import is_loopback
from phonewright.errors import BadPolicy, ServerError, UsageError
from phonewright.policy.rules import Restrictions
from phonewright.routines.schedules.scheduler import Scheduler
from phonewright.server.address import DEFAULT_PORT, Address, checked_url
from phonewright.server.agents import ToolConfig
from phonewright.server.clients.install import Installer, Plan
from phonewright.server.clients.table import CLIENTS, Client
from phonewright.server.connect_info import KINDS, connections, instructions, variables
from phonewright.server.panel.keys import LINK_MINUTES, PanelKeys
from phonewright.server.tokens import Tokens
from phonewright.tools.dispatcher import Dispatcher
from phonewright.tools.table import tools_in

Groups = Annotated[str, Option("--tools", metavar="GROUPS", help="The tools to list: default,images or all.")]
Kind = Literal["claude", "cursor", "codex", "gemini", "vscode", "hermes", "hosted"]
Url = Annotated[str | None, Option(metavar="ADDRESS", help="Where others reach the server, as through a proxy.")]


def _tool_config(call: Call, groups: str) -> ToolConfig:
    tools_in(groups)
    ceiling = Restrictions()
    if restriction := call.restriction():
        ceiling.add(restriction, call.home.policy())
    # A broken policy must not keep the panel, where it can be mended, from starting.
    with suppress(BadPolicy):
        groups = (groups == "default" and ceiling.over(call.home.policy()).preset) or groups
    return ToolConfig(call.device, groups, ceiling)


def _tokens(call: Call) -> Tokens:
    tokens = Tokens(call.home)
    tokens.adopt_given(lambda: call.owner)
    return tokens


def _server_url(call: Call, given: str | None) -> str:
    if not (running := call.home.servers.url()) and not given:
        progress("No server is running. Start one with `phonewright serve`.")
    return checked_url(given or running or call.settings.url or Address("127.0.0.1", DEFAULT_PORT).url)


def _is_only_local(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "")


@command(DEVICE, RESTRICTIONS)
def mcp(call: Call, groups: Groups = "default") -> None:
    """Serve one agent over MCP, on standard input and output."""
    # The servers' libraries are slow to import, and the commands that print a token need none.
    from phonewright.server.mcp import serve_stdio

    config = _tool_config(call, groups)
    if sys.stdin.isatty():
        progress("Waiting for an MCP client; `phonewright connect-info` shows how to set one up. Ctrl+D ends this.")
    anyio.run(serve_stdio, Dispatcher(call.home, config.device, config.ceiling, is_shared=False), config.groups)


@command(DEVICE, RESTRICTIONS)
def serve(
    call: Call,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8470,
    host: Annotated[str, "The interface to listen on."] = "127.0.0.1",
    url: Url = None,
    public: Annotated[bool, "Also open a cloudflared tunnel."] = False,
    groups: Groups = "default",
) -> None:
    """Serve MCP, REST, the panel and webhooks, and keep the schedules going."""
    from phonewright.server.running import serving

    if public and url:
        raise UsageError("Give --public or --url, not both.")
    if not host.strip():
        raise UsageError("--host is empty.", "Give 127.0.0.1 for this computer alone, or 0.0.0.0 for every network.")
    url = url or call.settings.url
    config = _tool_config(call, groups)
    wanted = Address(host.strip().strip("[]").lower(), port, checked_url(url) if url else None)
    _tokens(call)
    with (
        stopping_tidily(),
        suppress(KeyboardInterrupt),
        serving(call.home, wanted, config, tunnels=public, tell=progress) as (address, is_listening),
    ):
        _announce(call, address)
        Scheduler(call.home).watch(progress, is_listening)
        raise ServerError("The server stopped by itself.", "The reason is above.")


def _announce(call: Call, address: Address) -> None:
    # A log may be read by others, and with a passphrase set, this may be an agent's terminal.
    is_owners = prompts.at_terminal() and sys.stdout.isatty() and not call.home.passphrase.is_set
    panel = PanelKeys(call.home).link(call.owner, address.url) if is_owners else f"{address.url}/panel/"
    lines = [
        f"Serving on {address.url}{f' and {address.local}' if address.public else ''}  (Ctrl+C ends this)",
        f"  Panel:   {panel}{'' if is_owners else '  (`phonewright panel-link` signs you in)'}",
        f"  Agents:  {address.url}/mcp or /agent.md  (`phonewright connect-info` has the token)",
    ]
    if not is_loopback(address.host) and not address.url.startswith("https:"):
        lines.append("This is plain HTTP, so anyone on the network can read the tokens. Prefer --public or --url.")
    if not is_loopback(address.host) and _is_only_local(address.url):
        lines.append("It answers only to that name. Give the address that others will use with --url.")
    call.output.show({"status": "done", "url": address.url, "local": address.local}, "\n".join(lines))


@command()
def token(
    call: Call,
    side: Annotated[Literal["agent", "operator"], Argument(case_sensitive=False)],
    rotate: Annotated[bool, "Replace it. The old one stops working at once."] = False,
) -> None:
    """Print the agent's token or, for the owner, the operator's."""
    owner = call.granting_owner if side == "operator" else call.owner if rotate else None
    tokens = _tokens(call)
    if owner and rotate:
        tokens.rotate(owner, side)
    value = tokens.operators(owner) if owner and side == "operator" else tokens.of(side)
    call.output.show({"token": value}, value)


@command()
def panel_link(call: Call, url: Url = None) -> None:
    """Owner: print a link, and its QR code, that signs one browser in to the panel."""
    owner = call.granting_owner
    _tokens(call)
    link = PanelKeys(call.home).link(owner, base := _server_url(call, url))
    call.output.show({"url": link, "minutes": LINK_MINUTES, "is_served": bool(call.home.servers.url())}, link)
    if not call.output.as_json:
        segno.make(link, error="l").terminal(code := io.StringIO(), compact=True, border=2)
        said = f"{code.getvalue()}It works once, within {LINK_MINUTES} minutes."
        if _is_only_local(base):
            said += " It opens only on this computer; for your phone, use `serve --public`."
        progress(said)


@command(DEVICE)
def connect_info(
    call: Call,
    client: Annotated[Kind | None, Argument(case_sensitive=False)] = None,
    install: Annotated[bool, "Add the server to the client's settings, with a skill."] = False,
    uninstall: Annotated[bool, "Take them out again."] = False,
    dry_run: Annotated[bool, "Only show what would change."] = False,
    name: Annotated[str | None, "The server's name there; phone by default."] = None,
    url: Url = None,
    http: Annotated[bool, "Through the server, for a client elsewhere."] = False,
) -> None:
    """Set up Claude Code, Cursor, Codex, Gemini CLI or VS Code, or print what to paste into any agent."""
    over_http = http or bool(url)
    environment = variables(call.settings.home, call.device)
    if install and uninstall:
        raise UsageError("Give --install or --uninstall, not both.")
    if install or uninstall:
        if client not in CLIENTS:
            remedy = "For Hermes or a hosted agent, leave the option out, and paste what is printed."
            raise UsageError(f"Name one of these clients: {', '.join(CLIENTS)}.", remedy)
        installer = Installer(CLIENTS[client], "phone" if name is None else name, call.home.store.folder("clients"))
        ways = connections(_server_url(call, url) if over_http else "", _tokens(call).of("agent"), environment)
        plan = installer.install(ways["http" if over_http else "stdio"], environment) if install else None
        _apply(call, CLIENTS[client], plan or installer.uninstall(ways["http"]), installs=install, dry_run=dry_run)
        return
    if dry_run or name is not None:
        raise UsageError("--dry-run and --name go with --install or --uninstall.")
    base = _server_url(call, url) if over_http or client in (None, "hosted") or call.output.as_json else ""
    ways = connections(base, _tokens(call).of("agent"), environment)
    said = [instructions(each, ways, over_http=over_http) for each in ([client] if client else KINDS)]
    if client in (None, "hosted") and _is_only_local(base):
        said[-1] += "\n# Only this computer can reach that address. `phonewright serve --public` gives a public one."
    call.output.show(ways, "\n\n".join(said))


def _apply(call: Call, client: Client, plan: Plan, *, installs: bool, dry_run: bool) -> None:
    if not plan.changes:
        message = f"{client.title} is set up already." if installs else f"{client.title} has nothing to take out."
    elif dry_run:
        message = "Nothing was changed, because of --dry-run."
    else:
        plan.carry_out()
        message = f"{client.title} is set up; --uninstall undoes this." if installs else "Phonewright was taken out."
        message += f" Restart {client.title}."
    if installs and not call.home.passphrase.is_set:
        plan.notes.append("Until the owner sets a passphrase, an agent with a shell can answer its own requests.")
    said = [*(f"{each.file}\n{each.shown}\n" for each in plan.changes), message, *plan.notes]
    changes = [{"file": str(each.file), "change": each.shown} for each in plan.changes]
    call.output.show({"status": "done", "message": message, "changes": changes, "notes": plan.notes}, "\n".join(said))
