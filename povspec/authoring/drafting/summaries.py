"""A join's `columns`: each summary's expression, with the values that it will give."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from povspec.arrays import Flags, Ints
from povspec.authoring.drafting.cells import rows_of
from povspec.authoring.drafting.reading import DataFile
from povspec.files.column import Column
from povspec.files.origin import Origin


@dataclass(frozen=True, eq=False)
class Summary:
    """One new column for the households.

    Attributes:
        amount: The file's column that it takes as an amount, with its codes for no answer.
        is_lifted: Whether it only copies a value that all the rows of a household share.
    """

    expression: str
    column: Column
    remark: str = ""
    amount: Column | None = None
    is_lifted: bool = False


@dataclass(frozen=True)
class Test:
    """A condition on the rows of a long file, and whether each row passes it."""

    expression: str
    passes: Flags
    remark: str = ""
    amount: Column | None = None  # as for a Summary

    def both(self, other: "Test") -> "Test":
        """This test and another, with the remarks of both."""
        remark = ". ".join(filter(None, (self.remark, other.remark)))
        expression = f"{self.expression} and {other.expression}"
        return Test(expression, self.passes & other.passes, remark, self.amount or other.amount)


@dataclass(frozen=True, eq=False)
class LongFile:
    """A file with several rows for a household.

    Attributes:
        household: Each row's position among the households, or -1 if it matches none.
        households: The number of households, including any with no row here.
    """

    file: DataFile
    household: Ints
    households: int

    def tally(self, passes: Flags | None = None) -> Ints:
        """For each household, the number of its rows that pass, or of all its rows."""
        counted = self.household >= 0 if passes is None else (self.household >= 0) & passes
        return np.bincount(self.household[counted], minlength=self.households)

    def share_with_one(self, passes: Flags) -> float:
        """Of the households with rows here, the share in which exactly one row passes."""
        return float((self.tally(passes) == 1).sum() / np.count_nonzero(self.tally()))

    def new_column(self, name: str, question: str, values: Ints) -> Column:
        """A column with these numbers, one for each household."""
        origin = Origin((self.file.name,), np.arange(self.households))
        return Column(name, pa.array(values), origin, question=question)

    def picked(self, column: Column, passes: Flags, name: str, question: str) -> Column:
        """For each household, the column's answer on a row that passes; blank if none does."""
        passing = np.flatnonzero(passes & (self.household >= 0))
        rows = np.full(self.households, -1)
        rows[self.household[passing]] = passing
        return replace(rows_of(column, rows), name=name, question=question)
