"""The long campaign: `scripts/campaign --runs 10000`. A run that breaks a promise is told, with its seed."""

import argparse
import json
import os
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from queue import SimpleQueue

from campaign.bench import Bench
from campaign.mishaps import KINDS
from campaign.plan import Plan, case_of
from campaign.processes import Parent
from campaign.verdict import PROMISES

_PROGRESS_EVERY = 100
#: Syncing to a disk takes time, and changes nothing that a killed process leaves behind.
_MEMORY_FOLDER = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None


def outcomes(seeds, workers):
    """Each run's outcome, as it ends. Runs overlap, so that their waits cost no time."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="campaign-", dir=_MEMORY_FOLDER)))
        parent = stack.enter_context(closing(Parent()))
        benches = [stack.enter_context(Bench(folder / str(number), parent)) for number in range(workers)]
        plan = Plan(folder, benches[0], set(map(case_of, seeds)))
        free = SimpleQueue()
        for bench in benches:
            free.put(bench)

        def outcome(seed):
            bench = free.get()
            try:
                return plan.outcome(bench, seed)
            finally:
                free.put(bench)

        pool = ThreadPoolExecutor(workers)
        stack.callback(pool.shutdown, cancel_futures=True)
        for ended in as_completed([pool.submit(outcome, seed) for seed in seeds]):
            yield ended.result()


def report(runs, wanted):
    print(f"\n{len(runs)} of {wanted} runs were made, and {sum(bool(run['struck']) for run in runs)} met a mishap.\n")
    endings = defaultdict(Counter)
    for run in runs:
        for row in ((run["task"], run["front"]), ("~all", run["front"]), ("~all", "~all")):
            endings[row].update(["runs", run["status"], *["findings"] * bool(run["broken"])])
    columns = ["runs", *sorted({run["status"] for run in runs}), "findings"]
    print(f"{'task':10}{'front end':10}", *(f"{column:>9}" for column in columns))
    for (task, front), counts in sorted(endings.items()):
        print(f"{task.lstrip('~'):10}{front.lstrip('~'):10}", *(f"{counts[column]:9}" for column in columns))
    struck = Counter(kind for run in runs for kind in run["struck"])
    broken = Counter(promise for run in runs for promise in dict(run["broken"]))
    print("\nMishaps:", ", ".join(f"{kind} {struck[kind]}" for kind in KINDS))
    print("Found:  ", ", ".join(f"{broken[promise]} {promise}" for promise in PROMISES))
    if broken:
        print("Seeds:  ", *sorted(run["seed"] for run in runs if run["broken"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="of the first run; the others count up from it")
    parser.add_argument("--workers", type=int, default=3, help="how many runs overlap")
    parser.add_argument("--log", type=Path, help="gets a line for each run; those already in it are not made again")
    asked = parser.parse_args()
    if min(asked.runs, asked.workers) < 1:
        parser.error("--runs and --workers are 1 or more")
    log = asked.log or Path(tempfile.mkdtemp(prefix="campaign-"), "runs.jsonl")
    seeds = range(asked.seed, asked.seed + asked.runs)
    earlier = map(json.loads, log.read_text().splitlines() if log.exists() else ())
    runs = {run["seed"]: run for run in earlier if run["seed"] in seeds}
    due = [seed for seed in seeds if seed not in runs]
    print(f"{len(due)} runs to make. If this is stopped, add `--log {log}` to go on.", flush=True)
    started = time.monotonic()
    with log.open("a") as file, suppress(KeyboardInterrupt), closing(outcomes(due, asked.workers)) as ended:
        for run in ended:
            runs[run["seed"]] = run
            print(json.dumps(run), file=file, flush=True)
            if run["broken"] or asked.runs == 1:
                head = "Seed {seed} ({task}, {front}, {caller}): {broken}".format(**run)
                print(head, *run["story"], sep="\n    ", flush=True)
            if len(runs) % _PROGRESS_EVERY == 0:
                found = sum(bool(each["broken"]) for each in runs.values())
                print(f"{len(runs)} runs, {found} with findings, {time.monotonic() - started:.0f} s", flush=True)
    report(runs.values(), asked.runs)
    return int(len(runs) < asked.runs or any(run["broken"] for run in runs.values()))


if __name__ == "__main__":
    sys.exit(main())
