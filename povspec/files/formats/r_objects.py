"""R's saved objects, as the `rdata` library parses them. They are only looked at, never run."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from povspec import limits
from povspec.errors import PovspecError, one_line
from povspec.files.diagnosis import Malformed
from povspec.files.formats.packed import allowed_bytes, too_large

if TYPE_CHECKING:
    from rdata.parser import RData, RObject

_UNPACKERS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
_START = re.compile(rb"(RD[ABX][23]\r?\n)?(?=[ABX]\r?\n)")
_UNKNOWN_TYPE = re.compile(r"(24[78]|25[02]) is not a valid")  # R's own, which the library lacks


def parse(path: Path) -> "RData":
    """All that the file holds. Compact vectors, such as 1:1e9, are left compact."""
    from rdata.parser import parse_data

    data = _unpacked(path)
    start = _START.match(data)
    if not start:
        raise Malformed("it does not start as R's files do")
    try:
        return parse_data(data[start.end() :], expand_altrep=False, extension=".rds")
    except (NotImplementedError, RecursionError, ValueError, IndexError, AssertionError) as error:
        if not isinstance(error, RuntimeError) and not _UNKNOWN_TYPE.match(str(error)):
            raise Malformed(one_line(error)) from error
        raise PovspecError(
            f"{path.name}: holds an object that only R can read ({one_line(error)}). "
            "In R, save the data frame alone, with saveRDS"
        ) from error


def _unpacked(path: Path) -> bytes:
    """Unpacked here, because the library would do so without limit."""
    allowed = allowed_bytes(path, limits.WORKBOOK_BYTES)
    data = io.BytesIO()
    with path.open("rb") as file:
        start = file.peek()
        unpackers = [unpack for magic, unpack in _UNPACKERS.items() if start.startswith(magic)]
        stream = unpackers[0](file) if unpackers else file
        for block in iter(lambda: stream.read(2**20), b""):
            data.write(block)
            if data.tell() > allowed:
                raise too_large(path.name, allowed)
    return data.getvalue()


def kind_of(item: "RObject") -> str:
    """R's own name for how it is stored, such as INT, REAL, STR or VEC (a list)."""
    return item.info.type.name


def pairs(item: "RObject | None") -> Iterator[tuple[bytes, "RObject"]]:
    """The names and values in a pair list, which is how R stores attributes and a workspace."""
    while item is not None and kind_of(item) == "LIST":
        if item.tag is not None:
            yield _symbol(item.tag), item.value[0]
        item = item.value[1]


def _symbol(item: "RObject") -> bytes:
    return (item.referenced_object or item).value.value


def attributes_of(item: "RObject") -> dict[bytes, "RObject"]:
    """Its attributes, such as `names`, `class` and `levels`."""
    return dict(pairs(item.value[2] if kind_of(item) == "ALTREP" else item.attributes))


def classes_of(item: "RObject") -> list[bytes]:
    """Its S3 classes, such as `factor`."""
    classes = attributes_of(item).get(b"class")
    return [text.value for text in classes.value] if classes and kind_of(classes) == "STR" else []


def expanded(item: "RObject", most: int) -> tuple[str, Any]:
    """A vector's kind and elements, however R has abbreviated it.

    Numbers are an array, and strings a list. The kind is "" if there are more than `most`
    elements to expand, or if the abbreviation is unknown.
    """
    if kind_of(item) != "ALTREP":
        return kind_of(item), item.value
    description, state, _ = item.value
    form = _symbol(description.value[0])
    if form.startswith(b"wrap_"):
        return expanded(state.value[0], most)
    if form in (b"compact_intseq", b"compact_realseq") and state.value[0] <= most:
        length, first, step = state.value
        numbers = first + step * np.arange(length)
        return ("INT", numbers.astype(np.int32)) if b"int" in form else ("REAL", numbers)
    if form == b"deferred_string":  # as.character(numbers), which R has yet to carry out
        kind, numbers = expanded(state.value[0], most)
        if kind in ("INT", "REAL"):
            penalty = int(np.ravel(state.value[1].value)[0])
            return "SPELLED", [_as_character(number, penalty) for number in numbers.tolist()]
    return "", []


def _as_character(number: float | None, penalty: int) -> str | None:
    """As R spells a number: to 15 digits, with an exponent if that saves over `penalty` places."""
    if number is None or np.isnan(number):
        return None
    if isinstance(number, int):
        return str(number)
    rounded = float(f"{number:.15g}")
    fixed = np.format_float_positional(rounded, trim="-")
    scientific = np.format_float_scientific(rounded, trim="-")
    return scientific if len(fixed) > len(scientific) + penalty else fixed
