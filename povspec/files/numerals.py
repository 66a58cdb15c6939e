"""Text to numbers, with one decimal mark per file and no guess where "1,234" could be either."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Flags, Floats

_OTHER = {".": ",", ",": "."}
_SPACED = r"^[+-]?[1-9]\d{0,2}([ '\x{a0}\x{202f}\x{2009}]\d{3})+([.,]\d*)?$"
UNCLEAR = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"

Proofs = Counter[tuple[str, str]]  # how many texts show a mark as decimal, and beside thousands


@dataclass(frozen=True)
class Marks:
    """What is known of a file's decimal mark."""

    decimal: str | None = None
    declared: bool = False
    doubt_points: bool = False  # in a semicolon file, 1.234 may well be thousands
    thousands: bool | None = None  # whether the other mark groups thousands; None until settled

    def settled(self, proofs: Proofs) -> "Marks":
        """The marks of one column, decided by the evidence of all its cells."""
        points = proofs[".", "decimal"]
        commas = proofs[",", "decimal"]
        decimal = self.decimal
        if not decimal and points != commas:
            decimal = "." if points > commas else ","
        thousands = self.declared or proofs[decimal or ".", "beside thousands"] > 0
        return replace(self, decimal=decimal, thousands=thousands)


def matching(texts: pa.Array, pattern: str) -> Flags:
    """Whether each text matches a regular expression."""
    return np.asarray(pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False))


def proofs_in(texts: pa.Array, marks: Marks) -> Proofs:
    """Count the texts that are a number under one decimal mark only."""
    has_mark = f"[{_OTHER[marks.decimal]}]" if marks.decimal else r"\d[.,]|[.,]\d"
    texts = _tidied(texts.filter(matching(texts, has_mark)))
    texts = texts.filter(~matching(texts, UNCLEAR))
    proofs = Proofs()
    for mark in _OTHER:
        grouped = matching(texts, _grouped_pattern(mark))
        proofs[mark, "decimal"] = int(np.sum(grouped | matching(texts, _ungrouped_pattern(mark))))
        proofs[mark, "beside thousands"] = int(grouped.sum())
    return proofs


def likeliest_mark(texts: pa.Array) -> str | None:
    """The decimal mark that more of these texts prove, if any does."""
    return Marks().settled(proofs_in(texts, Marks())).decimal


def to_numbers(texts: pa.Array, marks: Marks) -> Floats:
    """Each text as a number, or NaN where it is not clearly one."""
    values = np.full(len(texts), np.nan)
    digits = pc.ascii_is_decimal(texts).to_numpy(zero_copy_only=False)
    values[digits] = texts.filter(digits).cast(pa.float64()).to_numpy()
    others = ~digits & (pc.binary_length(texts).to_numpy() > 0)
    if others.any():
        values[others] = _marked_numbers(texts.filter(others), marks)
    values[np.isinf(values)] = np.nan
    return values


def _tidied(texts: pa.Array) -> pa.Array:
    texts = pc.replace_substring(texts, "\u2212", "-")
    spaced = matching(texts, _SPACED)
    if spaced.any():
        texts = pc.if_else(spaced, pc.replace_substring_regex(texts, r"[^\d.,+-]", ""), texts)
    return texts


def _marked_numbers(texts: pa.Array, marks: Marks) -> Floats:
    if marks.thousands is None:
        marks = marks.settled(proofs_in(texts, marks))
    texts = _tidied(texts)
    mark = marks.decimal or "."
    is_number = matching(texts, _ungrouped_pattern(mark))
    if not marks.decimal and marks.doubt_points:
        is_number &= ~matching(texts, UNCLEAR)
    if marks.thousands:
        is_number |= matching(texts, _grouped_pattern(mark))
    bare = pc.replace_substring(texts.filter(is_number), _OTHER[mark], "")
    values = np.full(len(texts), np.nan)
    values[is_number] = pc.replace_substring(bare, mark, ".").cast(pa.float64()).to_numpy()
    return values


def _ungrouped_pattern(mark: str) -> str:
    return rf"^[+-]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][+-]?\d+)?$"


def _grouped_pattern(mark: str) -> str:
    return rf"^[+-]?[1-9]\d{{0,2}}([{_OTHER[mark]}]\d{{3}})+([{mark}]\d*)?$"
