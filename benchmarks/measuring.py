"""Timing, peak memory, agreement and printing."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
# A child inherits its parent's peak memory, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
if done.returncode: sys.exit(done.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20)
"""


def process(*command, repeats=3):
    """The least seconds, and the most GiB, of a whole process."""
    launch = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    runs = np.array([subprocess.check_output(launch).split() for _ in range(repeats)], float)
    return runs[:, 0].min(), runs[:, 1].max()


def povspec_process(*arguments, repeats=3):
    return process(sys.executable, "-m", "povspec", *arguments, repeats=repeats)


def timed(work, repeats=5):
    """The least seconds, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def r_script(name, data, repeats=1):
    """The whole process's seconds, and the JSON that the script wrote."""
    if not shutil.which("Rscript"):
        sys.exit("This benchmark needs R: see docs/performance.md for the packages.")
    answer = data.with_suffix(".json")
    seconds, _ = process("Rscript", HERE / name, data, answer, repeats=repeats)
    return seconds, json.loads(answer.read_text())


def agree(what, ours, theirs, tolerance):
    gap = np.max(np.abs(np.asarray(ours, float) - np.asarray(theirs, float)))
    if not gap <= tolerance:
        sys.exit(f"{what}: the answers differ by {gap:g}")


def show(header, rows):
    print()
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in row) + " |")
    sys.stdout.flush()
