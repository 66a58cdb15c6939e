"""The numbers of rows that bound a fit's memory. No result depends on them."""

from collections.abc import Iterator

HELD = 2**20  # a longer column lives on disk
CHUNK = 2**17  # worked on at once; small enough for the processor's cache
RUN = 3 * 2**20  # sorted at once


def spans(size: int, step: int = 0) -> Iterator[slice]:
    """Consecutive rows, a chunk at a time by default. No rows at all make one empty span."""
    step = step or CHUNK
    return (slice(start, min(start + step, size)) for start in range(0, max(size, 1), step))


def blocks(size: int, columns: int = 10) -> Iterator[slice]:
    """As `spans`, for rows that are made into a matrix with so many columns."""
    return spans(size, min(max(200_000 // columns, 2000), CHUNK))
