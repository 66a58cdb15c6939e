"""A Study: the tools, predictions and accuracy of one spec. Report sections read this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.exhibits import Exhibit
from povspec.study.plan import Plan
from povspec.study.quintiles import QuintileTotals
from povspec.survey.design import Estimate
from povspec.survey.survey import Survey
from povspec.tool.gates.miscoding import Miscoding
from povspec.tool.tool import Tool
from povspec.training.learned import Equation
from povspec.training.recipe import Recipe
from povspec.validation.accuracy import Accuracy
from povspec.validation.bootstrap import Interval, Replicates


@dataclass(frozen=True, eq=False)
class Judged:
    """A tool's results on some of a survey's households."""

    rows: Flags
    columns: Mapping[str, Floats]  # those of `povspec score`, for all households
    accuracy: Accuracy | None  # against the model's own target
    other_lines: Mapping[str, Accuracy] = field(default_factory=dict)  # with the cut set again


@dataclass(frozen=True, eq=False)
class WaveResult:
    survey: Survey  # with the answers that this tool read
    boot: Replicates
    frozen: Judged
    fresh: Accuracy | None
    unscored: Mapping[str, int]  # by reason
    # For classes: each household's, from 0, by the centres on the wave's own percentiles; and
    # their cross-table with the classes that the wave itself gives.
    carried: Ints | None = None
    refitted: Callable[[], Floats] | None = None
    miscodings: Sequence[Miscoding] = ()  # for which `povspec score` would refuse this wave


@dataclass(frozen=True, eq=False)
class ModelResult:
    recipe: Recipe
    tool: Tool
    chosen: tuple[str, ...]
    households: int
    details: Mapping[str, Any]
    notes: Sequence[str]
    warnings: Sequence[str]
    equations: Sequence[Equation]
    exhibits: Callable[[], Sequence[Exhibit]]
    in_sample: Judged
    held_out: Judged | None
    fold_choices: Sequence[tuple[str, ...]]
    by_length: Callable[[], Mapping[int, Interval]]  # held-out reach, by number of questions
    waves: Mapping[str, WaveResult]

    @property
    def name(self) -> str:
        return self.recipe.name

    @property
    def target(self) -> str:
        return self.recipe.target.status

    @property
    def honest(self) -> Judged:
        """Held out, where there is that."""
        return self.held_out or self.in_sample

    @property
    def accuracy(self) -> Accuracy:
        assert self.honest.accuracy is not None
        return self.honest.accuracy


@dataclass(frozen=True, eq=False)
class Verdict:
    """Of models that share a target, the best has the highest held-out reach."""

    best: ModelResult
    second: ModelResult | None
    lead: Interval | None

    @property
    def clear(self) -> bool:
        return self.lead is not None and self.lead.low > 0


@dataclass(frozen=True, eq=False)
class Study:
    plan: Plan
    models: Mapping[str, ModelResult]  # in the spec's order
    failures: Mapping[str, str]
    replicates: Callable[[], Replicates]
    provenance: Mapping[str, str | int]
    quintiles: Mapping[str, Mapping[str, QuintileTotals]]  # by index, then by breakdown or ""
    problems: Sequence[str] = ()  # with plugins that this spec does not use

    @property
    def survey(self) -> Survey:
        return self.plan.survey

    def folds_of(self, model: ModelResult) -> Ints:
        """Which tool gave each household's honest score. Each has a scale of its own."""
        return self.plan.folds if model.held_out else np.zeros(len(self.survey), np.int8)

    @property
    def rates(self) -> Mapping[str, Estimate]:
        """The percent poor, by target."""
        return self.plan.overview.rates

    def with_line_error(self, measured: Interval, target: str, power: int = 0) -> Interval:
        """A percent headcount, gap or severity, with its line estimated again in each replicate."""
        draws = measured.draws.copy()
        for error in self.survey.line_errors.get(target, ()):
            among = ~np.isnan(error.below)
            below = (
                self.replicates().take(among).mean(error.below[among], self.survey.weight[among])
            )
            draws[1:] += 100 * error.change(power, below[1:] - below[0])
        return replace(measured, draws=draws)

    @cached_property
    def by_target(self) -> dict[str, list[ModelResult]]:
        """Models that can be compared: those held out, unless none was."""
        found: dict[str, list[ModelResult]] = {}
        for model in self.models.values():
            if model.target:
                found.setdefault(model.target, []).append(model)
        return {target: [m for m in ms if m.held_out] or ms for target, ms in found.items()}

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        verdicts = {}
        for target, models in self.by_target.items():
            held = [m for m in models if m.held_out and np.isfinite(m.accuracy["reach"].estimate)]
            if held:
                best, *others = sorted(held, key=lambda m: -round(m.accuracy["reach"].estimate, 8))
                lead = best.accuracy["reach"] - others[0].accuracy["reach"] if others else None
                verdicts[target] = Verdict(best, next(iter(others), None), lead)
        return verdicts
