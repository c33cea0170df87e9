"""Measures Phonewright's speed beside its peers', and prints the figures for docs/evidence.md.

Every phone is the simulator, whose latencies are modelled and not measured. Exits 1 if a target is missed.
"""

import argparse
import os
import platform
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import checked_steps
import endurance
import growth
import many_phones
import own_work
import starting
from bench import Missing, Row


def phones():
    found = many_phones.measure()
    measured = "{many_seconds:.1f} s against one phone's {one_seconds:.1f} s: **{ratio:.2f} times**".format(**found)
    target = many_phones.TARGET
    yield Row(f"One routine on {found['phones']} phones", measured, f"Within {target} times", found["ratio"] <= target)


MEASURES = {
    "stock": checked_steps.stock,
    "resident": checked_steps.resident,
    "slow-resident": checked_steps.slow_resident,
    "step": own_work.step,
    "relocate": own_work.healing,
    "growth": growth.rows,
    "start": starting.commands,
    "server": endurance.server,
    "phones": phones,
}
_VERDICTS = {True: "Yes", False: "**No**", None: ""}
_SLEEPY = ("stock", "slow-resident")


def measure(name):
    sys.stderr.write(f"Measuring {name} ...\n")
    try:
        return list(MEASURES[name]())
    except Missing as missing:
        return [Row("Not measured", str(missing), is_met=False)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"Any of {', '.join(MEASURES)}. By default, all.")
    names = [name.lower() for name in parser.parse_args().rows] or list(MEASURES)
    if unknown := [name for name in names if name not in MEASURES]:
        parser.error(f"there is no row {unknown[0]}; the rows are {', '.join(MEASURES)}")
    started, rows = time.monotonic(), {}
    # The server's rows are CPU time and memory, so they can share the machine with those that mostly sleep.
    with ThreadPoolExecutor(1) as pool:
        server = pool.submit(measure, "server") if "server" in names else None
        rows |= {name: measure(name) for name in names if name in _SLEEPY}
        rows |= {"server": server.result()} if server else {}
    rows |= {name: measure(name) for name in names if name not in rows}
    print("| Row | Work | Measured | Target | Met |\n|---|---|---|---|---|")
    for name in names:
        for row in rows[name] if name != "phones" else ():
            print(f"| `{name}` | {row.work} | {row.measured} | {row.target} | {_VERDICTS[row.is_met]} |")
    machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}"
    print(f"\nMeasured on {machine}, in {time.monotonic() - started:.0f} s.")
    for row in rows.get("phones", ()):
        print(f"\nFor docs/evidence.md. {row.work}: {row.measured}. {row.target}: {_VERDICTS[row.is_met]}")
    return any(row.is_met is False for each in rows.values() for row in each)


if __name__ == "__main__":
    sys.exit(main())
