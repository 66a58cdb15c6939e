"""The households on which a programme is simulated, weighted up to the whole population."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from povspec.arrays import Flags, Floats, Ints, Rows
from povspec.errors import PovspecError
from povspec.messages import Message, message
from povspec.phrases import phrase, template
from povspec.survey.survey import Survey
from povspec.validation.bootstrap import Replicates

MEASURES = ("headcount", "gap", "severity")
_AT_THE_LINE = 1e-12  # a smaller shortfall is rounding error


def poverty_terms(welfare: Floats, line: Floats) -> Floats:
    """Each household's term in the headcount, the gap and the severity, as three rows.

    The term is (1 - y / z)^a for a = 0, 1 and 2 if welfare y is below the line z, and otherwise 0
    (Foster, Greer and Thorbecke 1984). The shortfall is at most 1, however far y is below zero.
    """
    shortfall = (1 - welfare / line).clip(0, 1)
    return np.array([shortfall > _AT_THE_LINE, shortfall, shortfall**2])


def quotient(numerator: Floats, denominator: Floats, otherwise: float = np.nan) -> Floats:
    """The one divided by the other, and `otherwise` where the denominator is not above zero."""
    shape = np.broadcast_shapes(numerator.shape, denominator.shape)
    result = np.full(shape, otherwise, float)
    return np.divide(numerator, denominator, out=result, where=denominator > 0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Population:
    """Households whose welfare and size are known, standing for all of them."""

    rows: Flags  # which of the survey's households these are
    weight: Floats  # of the household, whatever the spec counts
    size: Floats
    per: Floats  # what a transfer is divided by, to be in the units of welfare
    welfare: Floats
    line: Floats
    replicates: Replicates
    scale: Floats  # what weights are multiplied by: in the sample, then in each replicate
    left_out: tuple[Message, ...]

    def __len__(self) -> int:
        return len(self.weight)

    @cached_property
    def people(self) -> Floats:
        """Weights that count people."""
        return self.weight * self.size

    @cached_property
    def before(self) -> Floats:
        """The `poverty_terms` without any transfer."""
        return poverty_terms(self.welfare, self.line)

    @property
    def poor(self) -> Floats:
        """1 for a household that is poor without any transfer, and otherwise 0."""
        return self.before[0]

    @property
    def poverty_rate(self) -> float:
        """The share of people who are poor."""
        return float(self.people @ self.poor / self.people.sum())

    @property
    def mean_shortfall(self) -> float:
        """What it would take, for each head of the population, to lift the poor to the line."""
        return float(self.people / self.people.sum() @ (self.line * self.before[1]))

    @cached_property
    def all_households(self) -> Floats:
        """The number of households, then its replicates."""
        return self.totals(np.ones(len(self)))[0]

    @cached_property
    def all_people(self) -> Floats:
        """The number of people, then its replicates."""
        return self.totals(self.size)[0]

    def totals(
        self, values: Floats, cell: Ints | None = None, cells: int = 1, rows: Rows = slice(None)
    ) -> Floats:
        """The population's total of `values` over `rows`, as cells by replicates."""
        weighted = self.weight[rows] * values[rows]
        cell = None if cell is None else cell[rows]
        return self.scale * self.replicates.take(rows).totals(weighted, cell, cells)

    def changes(self, transfer: Floats, rows: Rows = slice(None)) -> Floats:
        """What a transfer to each of these households adds to its `poverty_terms`."""
        after = self.welfare[rows] + transfer[rows] / self.per[rows]
        return poverty_terms(after, self.line[rows]) - self.before[:, rows]

    def under(self, line: Floats) -> "Population":
        """The same households under another line. One that lacks it counts no people."""
        known = ~np.isnan(line)
        return replace(self, line=np.where(known, line, self.line), size=self.size * known)


def population_of(
    survey: Survey,
    line: str,
    replicates: Replicates,
    *,
    among: Flags,
    weight: Floats,
    per: Floats | None = None,
    households: float | None = None,
) -> Population:
    """The households `among` the survey's that can be simulated, with the weight of them all.

    Args:
        survey: The households.
        line: The name of the poverty line.
        replicates: The survey's bootstrap replicates.
        among: The households to use, such as those held out.
        weight: Each household's weight.
        per: What welfare was divided by. By default it is the size.
        households: The population's households. By default they are the sum of the weights.
    """
    assert survey.welfare is not None
    size = np.ones(len(survey)) if survey.size is None else survey.size
    per = size if per is None else per
    lacking = {
        phrase("welfare"): np.isnan(survey.welfare),
        phrase("a poverty line"): np.isnan(survey.lines[line]),
        phrase("a size"): ~(size > 0),
        phrase("a value of per"): ~(per > 0),
    }
    rows = among & (weight > 0)
    left_out = []
    for what, lacks in lacking.items():
        count = int(np.sum(rows & lacks))
        if count:
            text = template("Left out here, for want of {what}: {count:,} household(s).")
            left_out.append(message("programme.left_out", text, what=what, count=count))
        rows = rows & ~lacks
    if not rows.any():
        raise PovspecError("no household has a weight, welfare, a poverty line and a size")
    whole = replicates.totals(weight)[0] if households is None else np.array([households])
    used = replicates.take(rows)
    return Population(
        rows=rows,
        weight=weight[rows],
        size=size[rows],
        per=per[rows],
        welfare=survey.welfare[rows],
        line=survey.lines[line][rows],
        replicates=used,
        scale=quotient(whole, used.totals(weight[rows])[0]),
        left_out=tuple(left_out),
    )
