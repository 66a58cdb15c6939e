"""The joins drafted so far, and the columns that they give the households."""

from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from povspec.authoring.drafting import keys
from povspec.authoring.drafting.households import HouseholdFile
from povspec.authoring.drafting.reading import DataFile
from povspec.authoring.drafting.summaries import Summary
from povspec.files.column import Column
from povspec.files.names import Names


@dataclass(eq=False)
class JoinDraft:
    """An entry of `join`. Without summaries, the file has at most one row for each key.

    Attributes:
        rename: New names for the columns that clash with an earlier file's.
        modules: Further files about the same members.
    """

    file: DataFile
    key: dict[str, str]
    remarks: list[str] = field(default_factory=list)
    summaries: list[Summary] = field(default_factory=list)
    rename: dict[str, str] = field(default_factory=dict)
    modules: list["JoinDraft"] = field(default_factory=list)


@dataclass(eq=False)
class Households:
    """The main file, its joins, and every column that they give a household.

    Attributes:
        key: The main file's columns that other files are joined by, or that identify its rows.
        unused: Why each other file is not joined, by its path.
    """

    main: HouseholdFile
    columns: dict[str, Column]
    names: Names
    key: list[str]
    joins: list[JoinDraft] = field(default_factory=list)
    unused: dict[str, str] = field(default_factory=dict)

    def add(self, column: Column) -> Column:
        """Add a column, under a numbered name if its own is taken."""
        column = replace(column, name=free_name(column.name, self.names))
        self.columns[column.name] = column
        self.names = self.names.plus(column.name)
        return column


def free_name(name: str, taken: Names) -> str:
    """The name itself, or the first of `name_2`, `name_3` and so on that is not taken."""
    numbered = (f"{name}_{number}" for number in count(2))
    return name if name not in taken else next(new for new in numbered if new not in taken)


def doubts_about(link: keys.Link) -> list[str]:
    """Whatever might show that the key is wrong."""
    remarks = []
    if not link.is_named_alike:
        remarks.append("CONFIRM: the key has another name in each file.")
    without = np.count_nonzero(link.right_rows < 0)
    if without:
        remarks.append(f"CONFIRM: {without:,} of {len(link.left):,} households have no row here.")
        if keys.repeats(link.right):
            remarks.append("For those, count() gives 0 and any() gives no.")
    strays = np.count_nonzero(link.left_rows < 0)
    if strays:
        remarks.append(f"CONFIRM: {strays:,} of its {len(link.right):,} rows match no household.")
    shared = keys.repeats(link.left)
    if shared and keys.repeats(link.right):
        remarks.append(f"CONFIRM: {shared:,} household(s) repeat a key, and so share these rows.")
    return remarks
