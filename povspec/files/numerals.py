"""Text to numbers. Only a column's own cells show its decimal mark, and "1,234" is no guess."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Flags, Floats

_OTHER = {".": ",", ",": "."}
_SPACED = r"^[+-]?[1-9]\d{0,2}([ '\x{2019}\x{a0}\x{202f}\x{2009}]\d{3})+([.,]\d*)?$"
# The zeros of Arabic, Persian, Devanagari, Bengali, Thai, Lao, Burmese, Khmer and wide digits.
_ZEROS = (0x660, 0x6F0, 0x966, 0x9E6, 0xE50, 0xED0, 0x1040, 0x17E0, 0xFF10)
_PLAIN = {zero + digit: str(digit) for zero in _ZEROS for digit in range(10)}
_PLAIN |= {0x2212: "-", 0xFF0D: "-", 0x66B: ".", 0xFF0E: ".", 0x66C: " "}
_FOREIGN = f"[{''.join(map(chr, _PLAIN))}]"
_MARK = r"[.,\x{66b}\x{ff0e}]"
_MARKED = rf"\p{{Nd}}{_MARK}|[.,]\p{{Nd}}"
_UNMARKED = r"^[+-]?\d+([eE][+-]?\d+)?$"
_OPTION = r"^[1-9][0-9]?$"
UNCLEAR = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
LIST = r"^[1-9][0-9]?(,[1-9][0-9]?)+$"  # as a select-multiple question's answers are written

# A mark, and a way of writing numbers with it:
#   "decimal"    2.5 or 1,234.5, in which it can only be the decimal mark
#   "unclear"    1.234, with the mark taken as decimal
#   "thousands"  1.234, with the mark taken to group thousands
Form = tuple[str, str]

# How many texts have each form. ("list", "1,2") and ("option", "1") count those very texts.
Proofs = Counter[tuple[str, str]]


@dataclass(frozen=True)
class Marks:
    """What is known of a column's decimal mark."""

    decimal: str | None = None
    declared: bool = False
    doubt_points: bool = False  # unless commas separate the cells, 1.234 may well be thousands
    forms: frozenset[Form] | None = None  # those that are read as numbers; None until settled

    def settled(self, proofs: Proofs) -> "Marks":
        """The marks of one column of one file, decided by the evidence of all its cells."""
        if self.forms is not None:
            return self
        mark = self.decimal
        if not (self.declared and mark == ",") and may_be_lists(proofs):
            proofs = Proofs({**proofs, (",", "decimal"): 0})
            mark = None if mark == "," else mark
        mark = mark or _proved_mark(proofs)
        if mark is None:
            forms = set() if self.doubt_points else {(".", "unclear")}
            return replace(self, forms=frozenset(forms))
        other = _OTHER[mark]
        forms = {(mark, "decimal"), (mark, "unclear")}
        if self.declared or proofs[mark, "beside thousands"]:
            forms.add((other, "thousands"))
        # A latitude keeps its point in a file whose amounts are declared to have decimal commas.
        if proofs[other, "decimal"] and not proofs[mark, "decimal"] + proofs[other, "unclear"]:
            forms = {(other, "decimal")}
        return replace(self, forms=frozenset(forms))


def marks_of_parts(parts: Sequence[tuple[Marks, Proofs]]) -> Marks:
    """The marks of a column that comes from several files, each with its own evidence.

    A cell is read as it is in its file alone. Where that would give one text two values, or a
    value in only one of two files, the text is not a number.
    """
    readable: set[Form] = set()
    barred: set[Form] = set()
    for marks, proofs in parts:
        forms = marks.settled(proofs).forms or frozenset()
        present = {(mark, way) for mark in _OTHER for way in ("decimal", "unclear")}
        present = {form for form in present if proofs[form]}
        present |= {(mark, "thousands") for mark, way in present if way == "unclear"}
        readable |= forms & present
        barred |= present - forms
    return replace(parts[0][0], forms=frozenset(readable - barred))


def mark_in_use(marks: Marks, proofs: Proofs) -> str | None:
    """The decimal mark by which some of a column's cells are read, if any cell has a mark."""
    forms = marks_of_parts([(marks, proofs)]).forms or ()
    return next((_OTHER[mark] if way == "thousands" else mark for mark, way in forms), None)


def matching(texts: pa.Array, pattern: str) -> Flags:
    """Whether each text matches a regular expression."""
    if not len(texts):  # spares compiling it, which Arrow does at every call
        return np.zeros(0, bool)
    return np.asarray(pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False))


def proofs_in(texts: pa.Array) -> Proofs:
    """What these texts show of their decimal mark."""
    proofs = Proofs()
    with_a_mark = texts.filter(matching(texts, _MARK))  # far quicker to compile than _MARKED
    marked = _tidied(with_a_mark.filter(matching(with_a_mark, _MARKED)))
    if not len(marked):
        return proofs
    is_unclear = matching(marked, UNCLEAR)
    unclear, clear = marked.filter(is_unclear), marked.filter(~is_unclear)
    for mark in _OTHER:
        proofs[mark, "unclear"] = int(matching(unclear, f"[{mark}]").sum())
        proofs[mark, "decimal"] = int(matching(clear, _number_pattern(mark)).sum())
        proofs[mark, "beside thousands"] = int(matching(clear, _grouped_pattern(mark)).sum())
    lists = clear.filter(matching(clear, LIST))
    if len(lists):
        options = texts.filter(matching(texts, _OPTION))
        proofs.update(("list", text) for text in lists.to_pylist())
        proofs.update(("option", text) for text in options.to_pylist())
    return +proofs


def likeliest_mark(texts: pa.Array) -> str | None:
    """The decimal mark that more of one column's texts prove, if any does."""
    proofs = proofs_in(texts)
    return None if may_be_lists(proofs) else _proved_mark(proofs)


def _proved_mark(proofs: Proofs) -> str | None:
    points, commas = proofs[".", "decimal"], proofs[",", "decimal"]
    if not points and not commas:
        return None
    return "." if points >= commas else ","


def may_be_lists(proofs: Proofs) -> bool:
    """Whether every cell with a decimal comma, such as 1,2, could list the column's answers."""
    counts = {text: count for (kind, text), count in proofs.items() if kind == "list"}
    lists = [[int(option) for option in text.split(",")] for text in counts]
    pairs = sum(count for text, count in counts.items() if text.count(",") == 1)
    if not lists or pairs < proofs[",", "decimal"]:  # such as 0,5 or 120,75
        return False
    if any(len(options) > 2 for options in lists):
        return True
    if any(first == second for first, second in lists):
        return False
    listed = {option for options in lists for option in options}
    alone = {int(text) for kind, text in proofs if kind == "option"} & listed
    if all(first < second for first, second in lists):  # as forms write them
        on_both_sides = {first for first, _ in lists} & {second for _, second in lists}
        return 3 * len(alone | on_both_sides) >= len(listed)
    return 2 * len(alone) >= len(listed)


def to_numbers(texts: pa.Array, marks: Marks) -> Floats:
    """Each text as a number, or NaN where it is not clearly one."""
    values = np.full(len(texts), np.nan)
    digits = pc.ascii_is_decimal(texts).to_numpy(zero_copy_only=False)
    values[digits] = texts.filter(digits).cast(pa.float64()).to_numpy()
    others = ~digits & (pc.binary_length(texts).to_numpy() > 0)
    if others.any():
        forms = marks.settled(proofs_in(texts)).forms if marks.forms is None else marks.forms
        values[others] = _marked_numbers(_tidied(texts.filter(others)), forms or frozenset())
    values[np.isinf(values)] = np.nan
    return values


def unmistakable(numerals: pa.Array) -> pa.Array:
    """Numbers that are to stand among text, with 1.125 as 1.1250 lest it be taken for thousands."""
    return pc.replace_substring_regex(numerals, UNCLEAR, r"\00")


def _tidied(texts: pa.Array) -> pa.Array:
    is_foreign = matching(texts, _FOREIGN)
    if is_foreign.any():
        plain = [text.translate(_PLAIN) for text in texts.filter(is_foreign).to_pylist()]
        texts = pc.replace_with_mask(texts, is_foreign, pa.array(plain, texts.type))
    spaced = matching(texts, _SPACED)
    if spaced.any():
        texts = pc.if_else(spaced, pc.replace_substring_regex(texts, r"[^\d.,+-]", ""), texts)
    return texts


def _marked_numbers(texts: pa.Array, forms: frozenset[Form]) -> Floats:
    values = np.full(len(texts), np.nan)
    is_unclear = matching(texts, UNCLEAR)
    is_unmarked = matching(texts, _UNMARKED)
    for mark in _OTHER:
        is_number = is_unmarked.copy()
        if (mark, "decimal") in forms:
            is_number |= ~is_unclear & matching(texts, _number_pattern(mark))
        if (mark, "unclear") in forms and is_unclear.any():
            is_number |= is_unclear & matching(texts, f"[{mark}]")
        if (_OTHER[mark], "thousands") in forms and is_unclear.any():
            is_number |= is_unclear & matching(texts, f"[{_OTHER[mark]}]")
        bare = pc.replace_substring(texts.filter(is_number), _OTHER[mark], "")
        values[is_number] = pc.replace_substring(bare, mark, ".").cast(pa.float64()).to_numpy()
    return values


def _number_pattern(mark: str) -> str:
    return rf"^[+-]?(\d+[{mark}]\d*|[{mark}]\d+)([eE][+-]?\d+)?$|{_grouped_pattern(mark)}"


def _grouped_pattern(mark: str) -> str:
    """Thousands in threes, or in the lakhs and crores of South Asia."""
    group = f"[{_OTHER[mark]}]"
    lakhs = r"|[1-9]\d?(,\d\d)+,\d{3}" if mark == "." else ""
    return rf"^[+-]?([1-9]\d{{0,2}}({group}\d{{3}})+{lakhs})([{mark}]\d*)?$"
