"""Outputs are written whole or not at all, and never over a file that povspec did not write."""

import hashlib
import json
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from povspec.errors import PovspecError, some

MANIFEST = ".povspec-files.json"


def refuse_inputs(path: Path, inputs: Iterable[Path]) -> None:
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise PovspecError(f"{path} is an input of this command. Write to another file")


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Gives a draft to write, which becomes `path` only if the block ends well."""
    refuse_inputs(path, inputs)
    with _drafts(path.parent, path) as folder:
        yield folder / path.name
        (folder / path.name).replace(path)


def write_new(path: Path, text: str) -> None:
    """For a file that the user will go on to edit."""
    if os.path.lexists(path):
        raise PovspecError(f"{path} exists already. Choose another name")
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def check_folder(folder: Path, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse a folder in which these files would replace the user's own."""
    if folder.exists() and not folder.is_dir():
        raise PovspecError(f"{folder} is a file, and --out names a folder")
    ours, sources = _manifest(folder), list(inputs)
    there = [name for name in names if os.path.lexists(folder / name)]
    for name in there:
        refuse_inputs(folder / name, sources)
    if foreign := [name for name in there if not _unchanged(folder / name, ours.get(name))]:
        raise PovspecError(
            f"{folder} already holds {some(foreign)}, which povspec did not write, or which was "
            "edited since. Move it, or choose another --out"
        )


def write_folder(folder: Path, files: Mapping[str, bytes], inputs: Iterable[Path] = ()) -> None:
    """Replace the last run's files with these, and remove those of its files that are now stale."""
    check_folder(folder, files, inputs)
    before = _manifest(folder)
    now = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    with _drafts(folder, folder) as drafts:
        for at, (name, content) in enumerate(files.items()):
            (drafts / str(at)).write_bytes(content)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (drafts / "now").write_text(json.dumps(now, indent=1))
        with _uninterrupted():
            for name in before.keys() - now.keys():
                _remove_unchanged(folder, folder / name, before[name])
            for at, name in enumerate(files):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (drafts / str(at)).replace(folder / name)
            (drafts / "now").replace(folder / MANIFEST)


def _manifest(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _unchanged(path: Path, digest: str | None) -> bool:
    """A file that the user has edited since is theirs."""
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == digest


def _remove_unchanged(folder: Path, path: Path, digest: str) -> None:
    if path.resolve().is_relative_to(folder.resolve()) and _unchanged(path, digest):
        path.unlink()
        with suppress(OSError):
            path.parent.rmdir()


@contextmanager
def _drafts(parent: Path, target: Path) -> Iterator[Path]:
    folder = None
    try:
        parent.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=".povspec-draft-", dir=parent))
        yield folder
    except OSError as error:
        raise PovspecError(f"cannot write {target}: {error.strerror or error}") from None
    finally:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """The swap takes an instant, so it finishes before an interruption takes effect."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    held = (signal.SIGINT, signal.SIGTERM)
    earlier = [signal.signal(s, lambda number, _: caught.append(number)) for s in held]
    try:
        yield
    finally:
        for number, handler in zip(held, earlier, strict=True):
            signal.signal(number, handler)
    if caught:
        signal.raise_signal(caught[0])
