"""What plugins register. A function's signature gives its options; its docstring, the help."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from povspec.arrays import Floats
from povspec.errors import PovspecError
from povspec.exhibits import Exhibit
from povspec.limits import FEWEST_HOUSEHOLDS
from povspec.plugin.fit import Fit
from povspec.plugin.report import Report
from povspec.plugin.selection import Selection
from povspec.questions.question import Question

Encoding = Literal["regression", "bands", "index", "distance", "percentiles", "given"]
Need = Literal["status", "welfare", "ranking", "classes", "tests", "index", "negated"]


def _never(options: Mapping[str, Any]) -> bool:
    return False


@dataclass(frozen=True)
class Method:
    """`fit(matrix, *, option=default) -> Fit`."""

    name: str
    fit: Callable[..., Fit]
    learns: Literal["welfare", "status", "nothing"] = "nothing"
    gives: Literal["ranking", "classes", "types"] = "ranking"  # of classes, the first is the poor
    encoding: Encoding | None = None  # by default "regression", or "index" if it learns nothing
    additive: bool = True  # false for Score.custom
    tests: bool = False  # whether its coefficients come with a design-based covariance
    streams: bool = False  # whether it needs only `moments()`, and never `x`
    check: Callable[[Sequence[Question], Mapping[str, Any]], None] | None = None  # before any fit
    restore: Callable[[Any], Callable[[Floats], Floats]] | None = None  # a saved custom score
    # Whether, with these options, higher is poorer in its typed formula, so the score is minus it.
    negates: Callable[[Mapping[str, Any]], bool] = _never
    # The fewest households that an answer, or a `by` group, needs for an effect of its own.
    fewest_households: int = FEWEST_HOUSEHOLDS

    def __post_init__(self) -> None:
        if self.fewest_households < FEWEST_HOUSEHOLDS:
            raise PovspecError(
                f"method {self.name}: fewest_households must be at least {FEWEST_HOUSEHOLDS}"
            )

    @property
    def style(self) -> Encoding:
        return self.encoding or ("index" if self.learns == "nothing" else "regression")


@dataclass(frozen=True)
class Selector:
    """`select(candidates, argument) -> Selection`."""

    name: str
    select: Callable[..., Selection]
    needs: tuple[Need, ...] = ()
    streams: bool = False


@dataclass(frozen=True)
class Cutoff:
    """`cut(ranking, argument) -> float`. Households that score below it are selected."""

    name: str
    cut: Callable[..., float]
    needs: tuple[Need, ...] = ("status",)
    streams: bool = False  # whether a census's ranking may be thinned to 50,000 steps
    typed: bool = False  # whether the user gives the score to cut at, whatever the survey holds
    # `check(ranking, cut, argument) -> warnings` may raise a fault. It sees the whole survey
    # only, since a fold or a wave says nothing against the spec.
    check: Callable[..., Sequence[str]] | None = None


@dataclass(frozen=True)
class Exporter:
    """`write(tool, suffix, *, option=default) -> bytes`."""

    name: str
    write: Callable[..., bytes | str]
    suffixes: tuple[str, ...]
    additive: bool = True  # whether it needs an additive tool


@dataclass(frozen=True)
class Section:
    """`build(study) -> exhibits`. A section with none is left out; low `place` comes first."""

    name: str
    build: Callable[[Any], Sequence[Exhibit]]  # of a `pp.Study`; the core's own see more of it
    title: str
    place: int = 80


@dataclass(frozen=True)
class Format:
    """`write(report) -> files`: the contents of each, by its path within the output folder."""

    name: str
    write: Callable[[Report], Mapping[str, bytes | str]]
    file: str  # the main one, so that a run which would replace the user's own stops at once
