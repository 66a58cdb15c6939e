"""The groups that have a quota each. They are labels, told apart as ids are."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from povspec.arrays import Ints
from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.language import words
from povspec.tables.identifiers import entry_identifiers

NO_GROUP = -1


@dataclass(frozen=True, eq=False)
class Groups:
    """The group of each household in one part of the data."""

    index: Ints  # among the codes, or NO_GROUP for a blank
    codes: list[str]  # as the file spells them
    labels: list[str]  # each code's value label, or nothing

    @classmethod
    def single(cls, households: int) -> "Groups":
        """Everyone in one group, which has no name."""
        return cls(np.zeros(households, np.intp), [""], [""])

    @classmethod
    def of(cls, column: Column) -> "Groups":
        """The groups in a column. "NA" is always a blank, whatever else the part holds."""
        entries = column.entries
        spellings = entry_identifiers(column).fill_null("").to_pylist()
        positions: dict[str, int] = {}
        labels = {}
        of_entry = np.full(len(spellings), NO_GROUP)
        for entry in np.flatnonzero(~column.blank & (entries.counts > 0)):
            code = spellings[entry]
            if words.fold(code) not in words.BLANKS:
                of_entry[entry] = positions.setdefault(code, len(positions))
                labels[code] = column.labels.get(entries.codes[entry], "").strip()
        return cls(of_entry[entries.index], list(labels), list(labels.values()))


@dataclass
class GroupRegister:
    """The groups of the whole data, numbered as they are met."""

    column: str
    numbers: dict[str, int] = field(default_factory=dict)  # by code
    labels: dict[str, str] = field(default_factory=dict)  # of the codes that have one

    def add(self, groups: Groups) -> Ints:
        """Note a part's groups. Returns the number of each household's, or NO_GROUP."""
        for code, label in zip(groups.codes, groups.labels, strict=True):
            if label and self.labels.setdefault(code, label) != label:
                raise PovspecError(
                    f'{self.column}: the code {code} is "{self.labels[code]}" in one part of the '
                    f'data and "{label}" in another. Give each group one code in all the parts'
                )
        numbers = [self.numbers.setdefault(code, len(self.numbers)) for code in groups.codes]
        return np.array([*numbers, NO_GROUP])[groups.index]

    def refuse_misspellings(self) -> None:
        """A slip such as n.c.r. for NCR would get its own quota, and select the well off."""
        spellings: dict[str, str] = {}
        for code in in_order(self.numbers):
            letters = re.sub(r"[\s.,'_-]", "", words.unaccented(code))
            other = spellings.setdefault(letters, code)
            if other != code and not re.search(r"\d", code):  # codes such as a1 and A1 are ids
                raise PovspecError(
                    f'{self.column} has the groups "{other}" and "{code}", and each would get a '
                    "quota. If they are one, spell them alike. If they are two, give each its "
                    "places with --quotas"
                )

    def names(self) -> dict[str, str]:
        """Each group's label or else its code, in order. Two that read the same get their codes."""
        texts = {code: self.labels.get(code, code) for code in in_order(self.numbers)}
        times = Counter(texts.values())
        return {c: text if times[text] == 1 else f"{text} ({c})" for c, text in texts.items()}


def in_order(codes: Iterable[str]) -> list[str]:
    """Numbers first, and then words."""
    return sorted(codes, key=lambda c: (float(c) if words.is_numeral(c) else np.inf, c.lower(), c))
