"""Timing, peak memory, agreement and printing."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
POVSPEC = (sys.executable, "-m", "povspec")
# A child inherits its parent's peak memory, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
if done.returncode: sys.exit(done.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20)
"""


def in_turns(*commands, repeats=5):
    """The least seconds, and the most GiB, of each whole process.

    They take turns, so that a change in the machine's speed falls on all alike.
    """
    launches = [[sys.executable, "-c", _LAUNCHER, *map(str, command)] for command in commands]
    turns = [[subprocess.check_output(each).split() for each in launches] for _ in range(repeats)]
    seconds, memory = np.array(turns, float).T
    return list(zip(seconds.min(axis=1), memory.max(axis=1), strict=True))


def process(*command, repeats=3):
    return in_turns(command, repeats=repeats)[0]


def povspec_process(*arguments, repeats=3):
    return process(*POVSPEC, *arguments, repeats=repeats)


def timed(work, repeats=5):
    """The least seconds, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def r_command(name, data):
    """The command for an R script, which leaves its answer beside the data."""
    if not shutil.which("Rscript"):
        sys.exit("This benchmark needs R: see docs/performance.md for the packages.")
    return "Rscript", HERE / name, data, data.with_suffix(".json")


def r_answer(data):
    """What the last script that ran on this data wrote."""
    return json.loads(data.with_suffix(".json").read_text())


def run_r(name, data):
    """Run a script once, and give its answer."""
    process(*r_command(name, data), repeats=1)
    return r_answer(data)


def agree(what, ours, theirs, tolerance):
    gap = np.max(np.abs(np.asarray(ours, float) - np.asarray(theirs, float)))
    if not gap <= tolerance:
        sys.exit(f"{what}: the answers differ by {gap:g}")


def show(header, rows):
    print()
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in row) + " |")
    sys.stdout.flush()
