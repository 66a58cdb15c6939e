"""Which encoding a text file is in."""

# Latin code pages cannot be told apart on a few accents, so only the Western one competes.
_CANDIDATES = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1252", "iso8859-1", "cp1251", "cp1253", "cp1255", "cp1256", "cp874",
    "gb18030", "cp932", "cp949",
)  # fmt: skip


def encoding_of(sample: bytes) -> str:
    """The likeliest encoding of these bytes, or UTF-8 if none fits."""
    import chardet

    guess = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_CANDIDATES)
    return guess["encoding"] or "utf-8"
