"""What the start of a text table shows of it: the encoding, the separator and the header."""

import codecs
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from povspec.errors import PovspecError
from povspec.files.formats import grid
from povspec.files.formats.packed import unpacked
from povspec.files.formats.splitting import Dialect
from povspec.files.frame import Request
from povspec.language.encoding import encoding_of
from povspec.language.words import fold

_SAMPLE = 4_000_000
_OTHER_FORMATS = (b"PK\x03\x04", b"<stata_dta>", b"PAR1", b"$FL2")


@dataclass(frozen=True)
class Layout:
    """How to read a text table."""

    file: str
    encoding: str
    dialect: Dialect
    header_row: int  # from 1
    start: int  # characters down to the end of the header
    names: tuple[str, ...]
    width: int  # the names, and any unnamed columns left by trailing separators


def layout_of(request: Request) -> Layout:
    """Work out the layout, as far as the spec does not give it."""
    file, options = request.path.name, request.options
    with unpacked(request.path) as stream:
        sample = stream.read(_SAMPLE)
    if sample.startswith(_OTHER_FORMATS):
        raise _not_text(file)
    try:
        encoding = options.encoding or encoding_of(sample)
    except UnicodeError:
        raise _not_text(file) from None
    if encoding == "ascii":  # accents may yet come, below the sample
        encoding = "utf-8"
    try:
        sample[:4].decode(encoding, "ignore")  # refuses a codec that is not for text
        whole = codecs.getincrementaldecoder(encoding)(bad_bytes(encoding)).decode(sample)
    except (LookupError, UnicodeError):
        raise undecodable(file, encoding) from None
    if 20 * whole[:2000].count("\0") > len(whole[:2000]):  # a few may be typed into a cell
        raise _not_text(file)
    text = whole.lstrip("\ufeff")
    if options.separator is None:
        separator = _likeliest_separator(text[:200_000], request.words, file)
    else:
        separator = _given_separator(options.separator, file)
    # An export of Survey Solutions has a byte-order mark, a bare header and tabs.
    is_bare = sample.startswith(codecs.BOM_UTF8) and not text.startswith('"')
    dialect = Dialect(separator, may_be_unquoted=is_bare and separator == "\t")
    rows = list(islice(dialect.rows(text), grid.HEAD))
    header = grid.find_header([row.cells for row in rows], request.words, file)
    names, width = _columns(rows[header].cells, [row.cells for row in rows[header + 1 :]])
    return Layout(
        file=file,
        encoding=encoding,
        dialect=dialect,
        header_row=header + 1,
        start=len(whole) - len(text) + rows[header].end,
        names=names,
        width=width,
    )


def bad_bytes(encoding: str) -> str:
    """What the codec does with a byte that it has no letter for.

    Windows' code pages leave a few bytes unassigned, which Windows itself lets through. Those are
    shown by their numbers. In Unicode, such a byte shows that the encoding is wrong.
    """
    return "backslashreplace" if codecs.lookup(encoding).name.startswith("cp125") else "strict"


def undecodable(file: str, encoding: str) -> PovspecError:
    """The fault for bytes that are not text in that encoding."""
    return PovspecError(
        f"{file}: cannot be read as {encoding} text. "
        "Name its encoding under data, as encoding: cp1252 or encoding: utf-8"
    )


def _not_text(file: str) -> PovspecError:
    return PovspecError(f"{file}: not a text table. Give it the suffix of its real format")


def _columns(header: list[str], body: Sequence[list[str]]) -> tuple[tuple[str, ...], int]:
    """The names, and the number of cells that a row usually has."""
    names = [re.sub(r"\s*[\r\n]\s*", " ", name.strip()) for name in header]
    while not names[-1]:
        names.pop()
    widths = Counter(
        len(row) for row in body if len(row) >= len(names) and grid.is_blank(row[len(names) :])
    )
    width = widths.most_common(1)[0][0] if widths else len(header)
    if width == len(header):  # then a column without a name may hold cells
        names += [""] * (width - len(names))
    return tuple(names), width


def _given_separator(given: str, file: str) -> str:
    separator = "\t" if given.lower() in ("tab", "\\t") else given
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise PovspecError(f'{file}: separator is one character, or tab; not "{given}"')
    return separator


def _likeliest_separator(text: str, words: frozenset[str], file: str) -> str:
    """The one that sets the most of the spec's names apart, or else gives the most regular rows."""
    declared = re.match(r'"?sep=([,;\t|])"?[\r\n]', text)  # as Excel understands it
    if declared:
        return declared[1]
    lines = [line for line in text.splitlines()[:25] if line.strip()]
    sample = "\n".join(lines)[:30_000]
    known = {mark: _names_found(text, mark, words) for mark in ",;\t|" if mark in sample + ","}
    most = max(known.values(), default=0)
    if not most and _is_spaced(lines, words):
        raise PovspecError(
            f"{file}: the columns are lined up with spaces, so an empty cell cannot be told from "
            "the gap between two. Save it as CSV; or, if exactly one space follows each cell, "
            'say under data: separator: " "'
        )
    candidates = [mark for mark in known if known[mark] == most and mark in sample]
    if candidates in ([], [","]):
        return ","
    if most and len(candidates) == 1:
        return candidates[0]
    if "\t" in candidates and all("\t" in line for line in lines):
        return "\t"

    import clevercsv

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=candidates)
    return str(dialect.delimiter) if dialect and dialect.delimiter else ","


def _names_found(text: str, separator: str, words: frozenset[str]) -> int:
    """The most of the spec's names that any of the first rows holds."""
    rows = islice(Dialect(separator).rows(text), 25)
    return max((len(words.intersection(map(fold, row.cells))) for row in rows), default=0)


def _is_spaced(lines: list[str], words: frozenset[str]) -> bool:
    """Whether spaces, and no separator, divide a header and most lines into several cells."""
    if 2 * sum(len(line.split()) > 1 for line in lines) <= len(lines):
        return False
    bare = [line for line in lines if not re.search(r"[,;\t|]", line)]
    if 2 * len(bare) > len(lines):
        return True
    return 2 * sum("  " in line.strip() for line in lines) > len(lines) and any(
        len(words.intersection(fold(line).split())) > 1 for line in bare
    )
