"""Which encoding a text file is in."""


def encoding_of(sample: bytes) -> str:
    """The likeliest encoding of these bytes. Raises UnicodeError if they are not text."""
    import chardet

    guess = chardet.detect(sample, max_bytes=len(sample) + 1, prefer_superset=False)
    if guess["encoding"] is None:
        raise UnicodeError("the bytes are not text")
    return guess["encoding"]
