"""The first release's own example, to both reports, by that release and by today's code."""

import io
import json
import subprocess
import sys
import tarfile

from benchmarks.measuring import HERE, POVSPEC, agree, in_turns, show

RELEASE = "f47ac53"
UNCHANGED = ("simple", "ols", "quantile", "spca")  # the changelog says why the others differ


def install_release(folder):
    """Its source in `folder/source`, installed in `folder/release` with today's libraries."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=HERE.parent, capture_output=True)
    if archive.returncode:
        sys.exit(f"This benchmark needs a clone that has the commit {RELEASE}.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "source")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--target", folder / "release", folder / "source"], check=True)


def reaches(out):
    models = json.loads((out / "results.json").read_text())["models"]
    return [models[name]["in_sample"]["reach"]["estimate"] for name in UNCHANGED]


def main(folder):
    install_release(folder)
    spec = folder / "source/specs/simulated.yaml"
    # -P keeps the working folder, which holds today's code, off the path.
    release = ["env", f"PYTHONPATH={folder / 'release'}", sys.executable, "-P", "-m", "povspec"]
    (ours, _), (theirs, _) = in_turns(
        [*POVSPEC, "run", spec, "--out", folder / "ours"],
        [*release, "run", spec, "--out", folder / "theirs"],
    )
    agree("Reach", reaches(folder / "ours"), reaches(folder / "theirs"), 0.01)
    show(
        ["Work", "povspec (s)", "Peer", "Peer (s)", "Times faster"],
        [["specs/simulated.yaml, with both reports", ours, RELEASE, theirs, theirs / ours]],
    )
