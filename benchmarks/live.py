"""Teaches everyday chores on live apps through the Android driver, replays them, and judges by each app's own state.

A chore is replayed with the values that it was taught (same), with other values from another starting state (other),
and with those on a release at least a year newer (newer). The exit status is 1 on any wrong effect or false done.
The apps are installed by name into .venv/live-apps, or into the folder that PHONEWRIGHT_LIVE_APPS names.
"""

import argparse
import sys
import time
from collections import Counter
from contextlib import closing
from textwrap import indent

from live_apps.catalogue import CHORES
from live_apps.judging import FALSE_DONE, RIGHT, VERDICTS, WRONG_EFFECT
from live_apps.needs import lacking
from live_apps.trial import RUNS, releases, try_chore


def main():
    given = _arguments()
    chores = [chore for name, chore in CHORES.items() if any(part in name for part in given.names or [""])]
    if not chores:
        sys.exit(f"No chore has such a name. They are: {', '.join(CHORES)}.")
    for chore in chores:
        for release in (chore.app.release, *releases(chore, given.runs).values()):
            release.install()
    if given.install:
        return 0
    if reason := lacking():
        sys.exit(f"{reason}.")
    totals = _measure(chores, given.runs, given.verbose)
    return int(any(totals[run, verdict] for run in given.runs for verdict in (WRONG_EFFECT, FALSE_DONE)))


def _arguments():
    def runs(text):
        if not set(text.split(",")) <= set(RUNS):
            raise argparse.ArgumentTypeError(f"the runs are {','.join(RUNS)}")
        return [run for run in RUNS if run in text.split(",")]

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only the chores whose names hold one of these")
    parser.add_argument("--runs", type=runs, default=RUNS, metavar=",".join(RUNS), help="only these replays")
    parser.add_argument("--verbose", action="store_true", help="print each routine, and what was not right")
    parser.add_argument("--install", action="store_true", help="only install the apps")
    return parser.parse_args()


def _measure(chores, runs, verbose):
    from live_apps.phone import LivePhone

    totals, began = Counter(), time.monotonic()
    _row("chore", runs, "seconds")
    with closing(LivePhone()) as web:
        for chore in chores:
            started = time.monotonic()
            trial = try_chore(web, chore, runs)
            verdicts = {run: outcome.verdict for run, outcome in trial.outcomes.items()}
            totals.update(verdicts.items())
            _row(chore.name, [verdicts.get(run, "-") for run in runs], f"{time.monotonic() - started:.0f}")
            if verbose:
                _explain(trial)
    print()
    for verdict in VERDICTS:
        _row(verdict, [totals[run, verdict] for run in runs])
    _row("all", [sum(totals[run, verdict] for verdict in VERDICTS) for run in runs], f"{time.monotonic() - began:.0f}")
    return totals


def _row(name, cells, seconds=""):
    print(f"{name:24}{''.join(f'{cell:<14}' for cell in cells)}{seconds}".rstrip(), flush=True)


def _explain(trial):
    parts = {"routine": trial.code, "not taught": trial.trouble}
    parts |= {f"{run}: {it.verdict}": it.account for run, it in trial.outcomes.items() if it.verdict != RIGHT}
    for title, text in parts.items():
        if text:
            print(f"  {title}\n{indent(text.rstrip(), '    ')}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
