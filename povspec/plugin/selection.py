"""What a selector is given, and what it returns."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from povspec.exhibits import Exhibit
from povspec.messages import Message
from povspec.plugin.findings import Statistic
from povspec.plugin.fit import Fit, Score
from povspec.plugin.matrix import Matrix


@dataclass(frozen=True, eq=False)
class Candidates:
    """The indicators that a selector chooses among, and the method that they are for."""

    matrix: Matrix  # the indicators still in the running, the kept ones among them
    keep: tuple[str, ...]
    parents: Mapping[str, frozenset[str]]  # the main effects that each interaction needs
    options: Mapping[str, Any]  # the method's
    fit: Callable[[Matrix], tuple[Matrix, Fit]]  # the method, and the columns that it could use
    chosen_by: Mapping[str, tuple[str, ...]]  # other models' choices on these same households

    @property
    def free(self) -> list[str]:
        """The indicators to choose among."""
        return [name for name in self.matrix.columns if name not in self.keep]

    def can_add(self, name: str, chosen: Collection[str]) -> bool:
        """Whether every main effect that this indicator needs is chosen or kept."""
        return all(parent in chosen or parent in self.keep for parent in self.parents[name])

    def can_drop(self, name: str, chosen: Collection[str]) -> bool:
        """Whether no chosen interaction needs this indicator as a main effect."""
        return not any(name in self.parents[other] for other in chosen)

    def cost(self, name: str) -> float:
        """The cost of asking this indicator. An interaction costs as much as its first question."""
        return self.matrix.features[self.matrix.columns[name][0]].question.cost


@dataclass(frozen=True, eq=False)
class Imitation:
    """A selector's own fit, which becomes the tool, and the score whose classes it stands in for.

    Both are on the candidates' columns. The report shows how often they agree, held out.
    """

    fit: Fit
    original: Score


@dataclass(frozen=True, eq=False)
class Selection:
    """The indicators that a selector chose, and what it has to report."""

    indicators: Sequence[str]  # the kept ones need not be listed
    notes: Sequence[Message | str] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    exhibits: Callable[[], Sequence[Exhibit]] = tuple
    statistics: Sequence[Statistic] = ()
    imitation: Imitation | None = None
    # Its choice at each size, so that the report can chart held-out accuracy against length.
    path: Sequence[Sequence[str]] = ()
