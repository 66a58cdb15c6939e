"""Writes one file, which takes the place of the old one in a single step."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from povspec.errors import PovspecError
from povspec.output.drafts import draft_folder, writing


def refuse_inputs(path: Path, inputs: Iterable[Path]) -> None:
    """Raise a fault if writing to `path` would destroy one of the inputs."""
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise PovspecError(f"{path} is an input of this command. Write to another file")


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Gives a draft to write, which becomes `path` only if the block ends well.

    The draft has a folder to itself, which is also the place for a writer's temporary files.
    """
    with writing(path):
        refuse_inputs(path, inputs)
        with draft_folder(path.parent) as folder:
            yield folder / "draft"
            (folder / "draft").replace(path)


def write_new(path: Path, text: str) -> None:
    """For a file that the user will go on to edit."""
    if os.path.lexists(path):
        raise PovspecError(f"{path} exists already. Choose another name")
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
