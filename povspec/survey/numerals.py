"""Text to numbers, with one decimal mark per file and no guess where "1,234" could be either."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Flags, Floats

_OTHER = {".": ",", ",": "."}
_SPACED = r"^[+-]?[1-9]\d{0,2}([ '\x{a0}\x{202f}\x{2009}]\d{3})+([.,]\d*)?$"
UNCLEAR = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"


@dataclass(frozen=True)
class Marks:
    """What is known of a file's decimal mark."""

    decimal: str | None = None
    declared: bool = False
    doubt_points: bool = False  # in a semicolon file, 1.234 may well be thousands


def matching(texts: pa.Array, pattern: str) -> Flags:
    return np.asarray(pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False))


def likeliest_mark(texts: pa.Array) -> str | None:
    """The decimal mark that more of these texts prove, if any does."""
    texts = texts.filter(matching(texts, r"\d[.,]|[.,]\d"))
    unclear = matching(texts, UNCLEAR)
    proofs = {
        mark: np.sum(matching(texts, f"{_plain(mark)}|{_grouped(mark)}") & ~unclear)
        for mark in _OTHER
    }
    return None if proofs["."] == proofs[","] else max(proofs, key=lambda mark: proofs[mark])


def to_numbers(texts: pa.Array, marks: Marks) -> Floats:
    """NaN where a text is not clearly a number."""
    values = np.full(len(texts), np.nan)
    digits = pc.ascii_is_decimal(texts).to_numpy(zero_copy_only=False)
    values[digits] = texts.filter(digits).cast(pa.float64()).to_numpy()
    if not digits.all():
        values[~digits] = _marked_numbers(texts.filter(~digits), marks)
    values[np.isinf(values)] = np.nan
    return values


def _marked_numbers(texts: pa.Array, marks: Marks) -> Floats:
    texts = pc.replace_substring(texts, "\u2212", "-")
    if (spaced := matching(texts, _SPACED)).any():
        texts = pc.if_else(spaced, pc.replace_substring_regex(texts, r"[^\d.,+-]", ""), texts)
    known = marks.decimal or likeliest_mark(texts)
    mark = known or "."
    good = matching(texts, _plain(mark))
    if not known and marks.doubt_points:
        good &= ~matching(texts, UNCLEAR)
    if not good.all():
        grouped = matching(texts, _grouped(mark))
        if marks.declared or (grouped & ~matching(texts, UNCLEAR)).any():
            good |= grouped
    bare = pc.replace_substring(texts.filter(good), _OTHER[mark], "")
    values = np.full(len(texts), np.nan)
    values[good] = pc.replace_substring(bare, mark, ".").cast(pa.float64()).to_numpy()
    return values


def _plain(mark: str) -> str:
    return rf"^[+-]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][+-]?\d+)?$"


def _grouped(mark: str) -> str:
    return rf"^[+-]?[1-9]\d{{0,2}}([{_OTHER[mark]}]\d{{3}})+([{mark}]\d*)?$"
