"""Where outputs wait until they are whole, and what is said when they cannot be written."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from povspec.errors import PovspecError, one_line
from povspec.output.signals import on_termination

PREFIX = "povspec-unfinished-"


class KeepDrafts(PovspecError):
    """A fault after which the draft folder holds the only copy of an old output."""


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """An empty folder inside `parent`, which is removed when the block ends or is terminated.

    Only a killed run leaves it behind. It may then hold household scores, so it is in plain sight,
    and the next run that writes to `parent` removes it. A lock, which the system releases when its
    process dies, tells a live run's folder from a dead one's.
    """
    from filelock import FileLock

    _remove_abandoned(parent)
    folder = parent / f"{PREFIX}{secrets.token_hex(4)}"
    remove = partial(shutil.rmtree, folder, ignore_errors=True)
    with on_termination(remove):
        folder.mkdir(parents=True)
        keep = False
        try:
            with FileLock(folder / "lock"):
                (folder / "drafts").mkdir()
                yield folder / "drafts"
        except KeepDrafts:
            keep = True
            raise
        finally:
            if not keep:
                remove()


def _remove_abandoned(parent: Path) -> None:
    from filelock import FileLock

    for folder in list(parent.glob(f"{PREFIX}*")):
        with suppress(OSError):  # it is in use, or is another user's
            # A run makes `drafts` only once it has its lock, so one that is starting is spared.
            if (folder / "drafts").is_dir():
                with FileLock(folder / "lock", timeout=0):
                    shutil.rmtree(folder / "drafts")
                shutil.rmtree(folder)


def is_disk_full(error: OSError) -> bool:
    """Whether a write failed for lack of room: on the disk, in a quota or in a file's size."""
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def writing(target: Path) -> Iterator[None]:
    """Turn the system's refusal to write `target` into a fault with a cure."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else one_line(error)
        if is_disk_full(error):
            cure = "Free some room on that disk, or write to another"
        elif isinstance(error, PermissionError) and os.path.isfile(target):  # noqa: PTH113 (never raises)
            cure = "If it is open in another program, such as Excel, close it and run again"
        else:
            cure = "Choose another --out"
        raise PovspecError(f"cannot write {target}: {cause}. {cure}") from None
