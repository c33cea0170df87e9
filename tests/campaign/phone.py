"""Serves one simulated phone until standard input ends, and prints its port."""

import asyncio
import gc
import sys

from phonewright.sim.android.adb.server import AdbServer, listen
from phonewright.sim.android.phone import AndroidPhone
from phonewright.sim.core.state import Build


async def serve(serial):
    print(await listen(AdbServer([AndroidPhone(serial, Build())]).serve), flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    gc.set_threshold(50_000)
    asyncio.run(serve(sys.argv[1]))
