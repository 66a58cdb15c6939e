"""A Study: the tools, predictions and accuracy of one spec. Report sections read this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.study.final_fit import FinalFit
from povspec.study.pickling import for_pickling
from povspec.study.plan import Plan
from povspec.study.quintiles import QuintileTotals
from povspec.survey.design import Estimate
from povspec.survey.survey import Survey
from povspec.tool.decision import Curve
from povspec.tool.gates.audit import Miscoding
from povspec.tool.tool import Tool
from povspec.training.recipe import Recipe
from povspec.validation.accuracy import Accuracy
from povspec.validation.bootstrap import Interval, Replicates


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A tool's results on some of a survey's households."""

    rows: Flags
    columns: Mapping[str, Floats]  # those of `povspec score`, for all households
    accuracy: Accuracy | None  # against the model's own target
    other_lines: Mapping[str, Accuracy] = field(default_factory=dict)  # with the cut set again
    # For the other lines, a logit of being poor on the score. Held-out scores have none.
    curves: Mapping[str, Curve] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class TransferredClasses:
    """A tool's classes on a wave: the same centres, on the wave's own percentiles."""

    member: Ints  # each household's class, from 0
    against_refit: Floats | None  # their cross-table with the classes that the wave itself gives
    failure: str = ""  # why the wave gives none


@dataclass(frozen=True, eq=False, kw_only=True)
class WaveResult:
    """A frozen tool's results on another survey."""

    survey: Survey  # with the answers that this tool read
    frozen: Evaluation
    fresh: Accuracy | None = None  # with the cut set again on the wave
    unscored: Mapping[str, int]  # by reason
    classes: TransferredClasses | None = None
    miscodings: Sequence[Miscoding] = ()  # for which `povspec score` would refuse this wave


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelResult:
    """One model line: its tool, its fit, and how well it does."""

    recipe: Recipe  # without its plugins' functions
    tool: Tool
    fit: FinalFit
    in_sample: Evaluation
    held_out: Evaluation | None
    fold_choices: Sequence[tuple[str, ...]]  # the indicators that each fold chose
    reach_by_length: Mapping[int, Interval]  # held out, by the number of questions
    waves: Mapping[str, WaveResult]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "tool": for_pickling(self.tool)}

    @property
    def name(self) -> str:
        return self.recipe.name

    @property
    def target(self) -> str:
        return self.recipe.target.status

    @property
    def evaluation(self) -> Evaluation:
        """Held out, where there is that."""
        return self.held_out or self.in_sample

    @property
    def accuracy(self) -> Accuracy:
        assert self.evaluation.accuracy is not None
        return self.evaluation.accuracy


@dataclass(frozen=True, eq=False)
class Verdict:
    """Of models that share a target, the best has the highest held-out reach."""

    best: ModelResult
    second: ModelResult | None
    lead: Interval | None

    @property
    def clear(self) -> bool:
        return self.lead is not None and self.lead.low > 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    """All that `run` worked out. It is plain data: it pickles, and reading it fits nothing."""

    plan: Plan
    models: Mapping[str, ModelResult]  # in the spec's order
    failures: Mapping[str, str]  # why, by what failed
    tracebacks: Mapping[str, str]  # of unexpected exceptions, by what failed
    replicates: Replicates  # the sample alone, if no model has a target
    provenance: Mapping[str, str | int]
    file_hashes: Sequence[tuple[str, str]]  # the name and SHA-256 of the first data files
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
            below = self.replicates.take(among).mean(error.below[among], self.survey.weight[among])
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
