"""A programme's caseloads and money as table cells: totals, or shares if there is no population."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from povspec.exhibits import Figure
from povspec.phrases import joined, phrase, template
from povspec.programmes.records import Costing, Outcome
from povspec.report.notes import WEIGHTED
from povspec.validation.bootstrap import Interval

# Each multiple's name in a heading, and in a sentence.
_MULTIPLES = {1e12: phrase("trillions"), 1e9: phrase("billions"), 1e6: phrase("millions")}
_AMOUNTS = {
    1e12: template("{amount} trillion"),
    1e9: template("{amount} billion"),
    1e6: template("{amount} million"),
}
_TITLES = {
    "households": phrase("Households paid"),
    "people": phrase("People in them"),
    "cost": phrase("Cost"),
    "screening": phrase("Of which screening"),
    "cost_per_point": phrase("Cost of a point of gap"),
    "mean_transfer": phrase("Mean transfer"),
    "cost_per_head": phrase("Cost a head of population"),
    "cost_per_head_per_point": phrase("Cost a head of a point of gap"),
    "percent_of_households": phrase("Households (% of all)"),
    "percent_of_people": phrase("People (% of all)"),
    "percent_of_poor": phrase("Poor people paid (%)"),
    "to_poor": phrase("Reaching the poor (% of cost)"),
    "headcount": phrase("Headcount change"),
    "gap": phrase("Gap change"),
    "severity": phrase("Severity change"),
}
_DIGITS = {"headcount": 2, "gap": 2, "severity": 2, "to_poor": 1}
_WITHOUT_A_POPULATION = {
    "households": "percent_of_households",
    "people": "percent_of_people",
    "cost": "cost_per_head",
    "cost_per_point": "cost_per_head_per_point",
}


@dataclass(frozen=True)
class FigureColumn:
    """One of the outcomes' figures, in a unit that keeps its cells short."""

    name: str
    title: str
    digits: int
    unit: float = 1.0

    def figure(self, interval: Interval) -> Figure:
        """The estimate and its limits in this column's unit."""
        low, high = interval.low / self.unit, interval.high / self.unit
        figure = Figure(interval.estimate / self.unit, self.digits, low, high)
        return replace(figure, low=None, high=None) if low == high else figure

    def of(self, outcome: Outcome) -> Figure:
        """An outcome's cell."""
        return self.figure(outcome[self.name])

    def estimate_of(self, outcome: Outcome) -> Figure:
        """An outcome's cell without its interval."""
        return Figure(outcome[self.name].estimate / self.unit, self.digits)


def name_in(costing: Costing, name: str) -> str:
    """The figure of this name, or the share that stands for it where there is no population."""
    return name if costing.has_population else _WITHOUT_A_POPULATION.get(name, name)


def columns_of(costing: Costing, names: Iterable[str]) -> list[FigureColumn]:
    """The columns for these figures. Those that count people are left out if there is no size."""
    wanted = [name for name in names if costing.has_sizes or not name.endswith("people")]
    distinct = dict.fromkeys(name_in(costing, name) for name in wanted)
    return [_column(costing, name) for name in distinct]


def _column(costing: Costing, name: str) -> FigureColumn:
    title = _TITLES[name]
    if name in _DIGITS or name.startswith("percent"):
        return FigureColumn(name, title, _DIGITS.get(name, 1))
    values = [outcome[name].estimate for outcome in costing.outcomes]
    least = min((value for value in values if value > 0), default=100.0)
    unit = next((unit for unit in _MULTIPLES if least >= unit), 1.0)
    digits = max(2 - math.floor(math.log10(least / unit)), 0)
    return FigureColumn(
        name, title + " (" + _MULTIPLES[unit] + ")" if unit > 1 else title, digits, unit
    )


def in_words(amount: float) -> str:
    """A caseload or a sum of money for a sentence, such as `1.25 million` or `16,000`."""
    unit = next((unit for unit in _MULTIPLES if amount >= unit * 0.9995), None)
    rounded = Figure(float(f"{amount / (unit or 1):.3g}"), 3, significant=True).text
    return phrase(_AMOUNTS[unit], amount=rounded) if unit else rounded


def what_is_counted(*, has_sizes: bool) -> str:
    """A sentence on whether the poverty measures count people or households."""
    if has_sizes:
        return joined([WEIGHTED, phrase("Figures count people.")])
    return joined([WEIGHTED, phrase("Figures count households, as the spec gives no size.")])
