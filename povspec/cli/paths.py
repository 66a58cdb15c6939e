"""What a Unix shell does to a path, and Windows leaves to each program."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

from povspec.errors import PovspecError


def with_home(argument: str) -> str:
    """The home folder for the ~ of `~/report` or `~\\report`, but not for that of `~ tv + fan`."""
    if not argument.startswith(("~/", "~\\")):
        return argument
    home = os.path.expanduser("~")  # noqa: PTH111 (never raises)
    return str(Path(home, argument[2:]))


def matching_files(paths: Iterable[Path]) -> list[Path]:
    """The paths, with the files that match each pattern, such as `specs/*.yaml`, in its place."""
    files = []
    for path in paths:
        if not {"*", "?"} & set(str(path)) or os.path.lexists(path):
            files.append(path)
            continue
        pattern = str(path).replace("[", "[[]")  # a bracket is far more often part of a name
        matches = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 (may be absolute)
        if not matches:
            raise PovspecError(f"no file matches {path}")
        files += map(Path, matches)
    return files
