"""Parquet, a row group at a time."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from povspec.files.diagnosis import parsing
from povspec.files.frame import Frame, FrameLoader, Request, Source, frame_of
from povspec.files.names import Names

_ROWS = 250_000
_parsing = partial(parsing, pa.ArrowInvalid, OSError)


def open_parquet(request: Request) -> Source:
    """Parquet."""
    path = request.path.resolve()
    with _parsing(), pq.ParquetFile(path) as file:
        names = file.schema_arrow.names
        sizes = [file.metadata.row_group(i).num_rows for i in range(file.num_row_groups)]

    def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
        start = 0
        with _parsing(), pq.ParquetFile(path) as file:
            for group, size in enumerate(sizes):
                if size <= _ROWS:
                    yield partial(_row_group, path, file.metadata, group, list(wanted), start)
                    start += size
                    continue
                # A huge row group is read here in slices, so that memory stays flat.
                for batch in file.iter_batches(_ROWS, [group], list(wanted), use_threads=False):
                    yield partial(_frame, path.name, batch, start)
                    start += batch.num_rows

    return Source(path.name, Names(names, path.name), parts, rows=sum(sizes))


def _row_group(
    path: Path, meta: pq.FileMetaData, group: int, wanted: list[str], start: int
) -> Frame:
    with _parsing(), pq.ParquetFile(path, metadata=meta) as file:
        table = file.read_row_group(group, wanted, use_threads=False)
    return _frame(path.name, table, start)


def _frame(file: str, table: pa.Table | pa.RecordBatch, start: int) -> Frame:
    cells = dict(zip(table.column_names, table.columns, strict=True))
    return frame_of(file, np.arange(start + 1, start + 1 + table.num_rows), cells)
