"""The routes at which text messages arrive."""

import dataclasses
import time
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from phonewright.devices.protocol import Message
from phonewright.errors import Refused, UsageError
from phonewright.gate import Home
from phonewright.inbox.webhooks import READERS, Delivery, Service, read_delivery
from phonewright.server.address import Address
from phonewright.server.middleware import refusal

_NO_REPLY = '<?xml version="1.0" encoding="UTF-8"?><Response/>'


def webhook_routes(home: Home, address: Address) -> list[Route]:
    async def receive(service: Service, request: Request) -> Response:
        query = request.scope["query_string"].decode("latin-1")
        bases = dict.fromkeys([address.url, address.as_reached(request.headers["host"])])
        urls = [f"{base}/webhooks/{service}{f'?{query}' if query else ''}" for base in bases]
        return await run_in_threadpool(_take, home, service, Delivery(urls, request.headers, await request.body()))

    return [Route(f"/webhooks/{service}", partial(receive, service), methods=["POST"]) for service in READERS]


def _take(home: Home, service: Service, delivery: Delivery) -> Response:
    if (key := home.vault.credential(f"webhook:{service}")) is None:
        remedy = f"The owner can run `phonewright inbox webhook {service}`."
        return refusal(403, Refused.code, "This webhook is not set up.", remedy)
    try:
        message = read_delivery(service, key, delivery)
    except (Refused, UsageError) as error:
        return refusal(403 if isinstance(error, Refused) else 400, error.code, error.message, error.remedy)
    has_code = message is not None and _add_once(home, dataclasses.replace(message, key=f"{service}:{message.key}"))
    if service == "twilio":
        return Response(_NO_REPLY, media_type="text/xml")
    return JSONResponse({"status": "done", "has_code": has_code})


def _add_once(home: Home, message: Message) -> bool:
    """Twilio signs no time, so a delivery that held a code is remembered for longer than the inbox keeps it."""
    key = home.cipher.digest(message.key)
    with home.store.transaction(durable=True):
        is_new = not home.store.webhook_deliveries.get(key) and bool(home.inbox.add([message]))
        if is_new:
            home.store.webhook_deliveries.set(key, time.time())
    return is_new
