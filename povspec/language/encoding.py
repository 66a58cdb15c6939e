"""Which encoding a text file is in."""

import re

# chardet's statistics are of running text. Among columns of numbers, or on its own, an accented
# word such as "Cañete" looks as much like Polish as Spanish.
_RUNNING_TEXT = b"questions and answers of the household survey\n"
_CELL = re.compile(rb"[^,;\t\r\n]+[,;\t\r\n]?")


def encoding_of(sample: bytes) -> str:
    """The likeliest encoding of these bytes. Raises UnicodeError if they are not text."""
    import chardet

    text = sample if b"\0" in sample else _RUNNING_TEXT + _accented_cells(sample)  # UTF-16 has \0
    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    guess = chardet.detect(text, max_bytes=len(text) + 1, encoding_era=era, prefer_superset=False)
    if guess["encoding"] is None:
        raise UnicodeError("the bytes are not text")
    return guess["encoding"]


def _accented_cells(sample: bytes) -> bytes:
    """Each different cell that has bytes beyond ASCII. Only these tell encodings apart."""
    lines = b"".join(line for line in sample.splitlines(keepends=True) if not line.isascii())
    return b" ".join(cell for cell in dict.fromkeys(_CELL.findall(lines)) if not cell.isascii())
