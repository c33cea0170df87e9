"""One call of the program, in a process of its own that can be killed."""

import io
import json
import sys
from contextlib import suppress

from campaign.mishaps import watch_the_store
from support.faults import CONTEXT, process

from phonewright.cli import run


def call(words, stdin, saboteur, writes):
    """The JSON that it printed, or None if it died; and all that it wrote."""
    ours, theirs = CONTEXT.Pipe(duplex=False)
    saboteur.caller = caller = process(_in_the_process, words, stdin, writes, saboteur.due, theirs)
    caller.start()
    theirs.close()
    out = err = ""
    with ours, suppress(EOFError):
        while isinstance(said := ours.recv(), str):
            saboteur.struck.append(said)
        out, err = said
    caller.join()
    assert out or caller.exitcode < 0, f"{words} printed no result: {err}"
    return json.loads(out) if out else None, out + err


def _in_the_process(words, stdin, writes, mishaps, pipe):
    watch_the_store(writes, mishaps, pipe.send)
    sys.stdin, sys.stdout, sys.stderr = io.TextIOWrapper(io.BytesIO(stdin.encode())), io.StringIO(), io.StringIO()
    run([*words, "--json"])
    pipe.send((sys.stdout.getvalue(), sys.stderr.getvalue()))
