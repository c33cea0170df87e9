"""A public HTTPS address, from a quick tunnel of Cloudflare's."""

import queue
import re
import shutil
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from phonewright.errors import ServerError

# Its errors name api.trycloudflare.com, which is not ours.
_ADDRESS = re.compile(r"https://(?!api\.)[a-z0-9-]+\.trycloudflare\.com")
_START_SECONDS = 45
_STOP_SECONDS = 5
_INSTEAD = "or use a proxy of your own, and give its address with --url."


@contextmanager
def quick_tunnel(local_url: str, tell: Callable[[str], None]) -> Iterator[str]:
    if (program := shutil.which("cloudflared")) is None:
        raise ServerError("--public needs cloudflared, which is not installed.", f"Install it, {_INSTEAD}")
    process = subprocess.Popen(
        [program, "tunnel", "--no-autoupdate", "--url", local_url],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    found: queue.Queue[str] = queue.Queue()
    last_words: deque[str] = deque(maxlen=3)
    in_use = threading.Event()

    def listen(lines: Iterable[str]) -> None:
        # To the end, or it would stall on a full pipe.
        for line in lines:
            last_words.append(line.strip())
            if not in_use.is_set() and (address := _ADDRESS.search(line)):
                found.put(address[0])
        found.put("")
        if in_use.is_set():
            tell("cloudflared has ended, so the public address no longer works. Restart the server for a new one.")

    threading.Thread(target=listen, args=[process.stdout], daemon=True).start()
    try:
        url = ""
        with suppress(queue.Empty):
            url = found.get(timeout=_START_SECONDS)
        if not url:
            said = " ".join(last_words) or "nothing"
            raise ServerError(f"cloudflared gave no address. It said: {said}", f"Check the network, {_INSTEAD}")
        in_use.set()
        yield url
    finally:
        in_use.clear()
        process.terminate()
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
