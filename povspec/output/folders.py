"""Writes the folders of a run, so that they never hold the files of two runs at once.

A folder's manifest lists the files that povspec wrote there, each with its SHA-256 digest. The old
files are moved out, then the manifest is changed, then the new files are moved in. So the manifest
is true of the folder at every step, and a run killed at any of them leaves nothing to repair.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from povspec.errors import PovspecError, some
from povspec.output.drafts import PREFIX, KeepDrafts, draft_folder, writing
from povspec.output.files import refuse_inputs
from povspec.output.signals import uninterrupted

MANIFEST = ".povspec-files.json"
_LOCK = ".povspec-lock"
_WAIT_SECONDS = 60


@dataclass(frozen=True)
class Output:
    """The files for one folder, by their names within it, and the inputs that they must spare."""

    folder: Path
    files: Mapping[str, bytes]
    inputs: Sequence[Path] = ()


@dataclass(frozen=True)
class _Move:
    """A file's place in the output, and its place among the drafts."""

    output: Path
    draft: Path


def check_folder(folder: Path, names: Iterable[str], inputs: Sequence[Path] = ()) -> None:
    """Refuse a folder in which these files would replace the user's own."""
    if os.path.lexists(folder):
        with _locked(folder):
            _refuse_users_files(folder, names, inputs)


def write_folders(*outputs: Output) -> None:
    """Replace the last run's files in all of these folders, or in none. Its stale files go too."""
    with ExitStack() as locks:
        for output in sorted(outputs, key=lambda output: output.folder):
            locks.enter_context(_locked(output.folder))
        # Waiting for a lock can be interrupted. The rest, to the release of the locks, cannot.
        with uninterrupted(), locks.pop_all() as stack:
            leaving: list[_Move] = []
            arriving: list[_Move] = []
            for output in outputs:
                _refuse_users_files(output.folder, output.files, output.inputs)
                with writing(output.folder):
                    drafts = stack.enter_context(draft_folder(output.folder))
                    old = _old_files(output, drafts)
                    new = _new_files(output, drafts)
                stack.callback(_remove_empty_folders, output.folder, old + new)
                leaving += old
                arriving += new
            _swap(leaving, arriving)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """One run at a time. The system releases the lock of a run that dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK, timeout=_WAIT_SECONDS)
    with writing(folder):
        if folder.is_file():
            raise PovspecError(f"{folder} is a file, and --out names a folder")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise PovspecError(
                f"another run is writing to {folder}. Wait for it, or choose another --out"
            ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses, and there filelock removes it on release
            (folder / _LOCK).unlink()
        lock.release()


def _refuse_users_files(folder: Path, names: Iterable[str], inputs: Sequence[Path]) -> None:
    digests = _manifest(folder)
    present = [name for name in names if os.path.lexists(folder / name)]
    for name in present:
        refuse_inputs(folder / name, inputs)
    foreign = [name for name in present if not _is_ours(folder, name, digests)]
    if foreign:
        raise PovspecError(
            f"{folder} already holds {some(foreign)}, which povspec did not write, or which was "
            "edited since. Move it, or choose another --out"
        )


def _is_ours(folder: Path, name: str, digests: Mapping[str, str]) -> bool:
    """On Windows and macOS, card.json may be the Card.json that the last run wrote."""
    path = folder / name
    return any(
        _unchanged(path, digest) and (folder / listed).exists() and path.samefile(folder / listed)
        for listed, digest in digests.items()
        if listed.casefold() == name.casefold()
    )


def _manifest(folder: Path) -> dict[str, str]:
    with writing(folder / MANIFEST):
        try:
            return dict(json.loads((folder / MANIFEST).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _unchanged(path: Path, digest: str | None) -> bool:
    """Whether the file is still as povspec wrote it. Once edited, it belongs to the user."""
    with writing(path):
        return path.is_file() and _digest(path.read_bytes()) == digest


def _old_files(output: Output, drafts: Path) -> list[_Move]:
    """The last run's files, with its manifest last. Nothing outside the folder counts as stale."""
    folder = output.folder
    paths = []
    for name, digest in _manifest(folder).items():
        path = folder / name
        belongs = name in output.files or path.resolve().is_relative_to(folder.resolve())
        if belongs and _unchanged(path, digest):
            paths.append(path)
    if (folder / MANIFEST).exists():
        paths.append(folder / MANIFEST)
    return [_Move(path, drafts / f"old-{number}-{path.name}") for number, path in enumerate(paths)]


def _new_files(output: Output, drafts: Path) -> list[_Move]:
    """Write the drafts of this run's files, with its manifest first."""
    digests = {name: _digest(content) for name, content in output.files.items()}
    files = {MANIFEST: json.dumps(digests, indent=1).encode(), **output.files}
    moves = []
    for number, (name, content) in enumerate(files.items()):
        move = _Move(output.folder / name, drafts / str(number))
        move.draft.write_bytes(content)
        moves.append(move)
    return moves


def _swap(leaving: Sequence[_Move], arriving: Sequence[_Move]) -> None:
    """Move the old files out and the new ones in. If a move fails, undo those before it."""
    done: list[tuple[Path, Path]] = []
    try:
        for move in leaving:
            with writing(move.output):
                move.output.replace(move.draft)
            done.append((move.output, move.draft))
        for move in arriving:
            with writing(move.output):
                move.output.parent.mkdir(parents=True, exist_ok=True)
                move.draft.replace(move.output)
            done.append((move.draft, move.output))
    except PovspecError as fault:
        try:
            for source, target in reversed(done):
                target.replace(source)
        except OSError:  # going on would mix the two runs
            raise KeepDrafts(
                f"{fault}. Until then the output is incomplete, and the rest of the last run's "
                f"files wait in {PREFIX}*"
            ) from None
        raise


def _remove_empty_folders(folder: Path, moves: Iterable[_Move]) -> None:
    for inner in {move.output.parent for move in moves} - {folder}:
        with suppress(OSError):  # it is not empty
            inner.rmdir()
