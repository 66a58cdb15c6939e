"""The fault for a temporary folder that has no room for the data."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from povspec.errors import PovspecError, one_line


@contextmanager
def needing_room() -> Iterator[None]:
    """Within it, a failure to spill to disk names the folder and the cure."""
    import duckdb

    try:
        yield
    except (OSError, duckdb.IOException, duckdb.OutOfMemoryException) as error:
        folder = tempfile.tempdir or "a temporary folder"  # unset if none had any room
        raise PovspecError(
            f"the data needs room in {folder} ({one_line(error)}). "
            "Free some, or set TMPDIR to a folder on a larger disk"
        ) from None
