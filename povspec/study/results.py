"""A Study: the tools, predictions and accuracy of one spec. Report sections read this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.plugin.grouping import Grouping
from povspec.programmes.records import Costing
from povspec.study.area_checks import AreaChecks
from povspec.study.evaluation import Evaluation, with_line_error
from povspec.study.final_fit import FinalFit
from povspec.study.imitation import ImitationResult
from povspec.study.index_findings import IndexFindings
from povspec.study.interviews import InterviewResult
from povspec.study.pickling import for_pickling
from povspec.study.plan import Plan
from povspec.study.quintiles import QuintileTotals
from povspec.study.quotas import Quotas
from povspec.study.refit_specs import tool_stem
from povspec.study.refits import Refit
from povspec.study.wave_rates import WaveRate
from povspec.survey.design import Estimate
from povspec.survey.survey import Survey
from povspec.tool.gates.audit import Miscoding
from povspec.tool.tool import Tool
from povspec.training.recipe import Recipe
from povspec.validation.accuracy import Accuracy
from povspec.validation.bootstrap import Interval, Replicates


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
    scored: Flags
    groups: Sequence[Grouping]  # those of `report.by` that the wave has
    frozen: Evaluation
    fresh: Accuracy | None = None  # with the cut set again on the wave
    rate: WaveRate | None = None  # for a tool with a target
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
    findings: IndexFindings  # for `report.against` and `report.outcomes`
    interview: InterviewResult | None = None  # under `stop`; held out, if anything is
    imitation: ImitationResult | None = None  # of a short index; likewise
    refits: Mapping[str, Refit] = field(default_factory=dict)  # by wave, under `refit: true`
    areas: AreaChecks | None = None  # under `area=`
    quotas: Quotas | None = None  # if its line could take `cutoff=quota(...)`

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "tool": for_pickling(self.tool)}

    @property
    def name(self) -> str:
        """The model's name in the spec."""
        return self.recipe.name

    @property
    def target(self) -> str:
        """The poverty line or 0/1 column that it is evaluated against, or ""."""
        return self.recipe.target.status

    @property
    def details(self) -> Mapping[str, Any]:
        """What its method and selectors add to results.json."""
        return self.fit.details

    @property
    def evaluation(self) -> Evaluation:
        """The evaluation to report: held out if there is one, and otherwise in sample."""
        return self.held_out or self.in_sample

    @property
    def accuracy(self) -> Accuracy:
        """The accuracy of `evaluation`, for a model that has a target."""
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
        """Whether the interval of the best model's lead in reach lies wholly above zero."""
        return self.lead is not None and self.lead.low > 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    """All that `run` worked out. It is plain data: it pickles, and reading it fits nothing."""

    plan: Plan
    models: Mapping[str, ModelResult]  # in the spec's order
    failures: Mapping[str, str]  # why, by what failed
    tracebacks: Mapping[str, str]  # of unexpected exceptions, by what failed
    replicates: Replicates  # the sample alone, if there is no target and no programme
    provenance: Mapping[str, str | int]
    file_hashes: Sequence[tuple[str, str]]  # the name and SHA-256 of the first data files
    quintiles: Mapping[str, Mapping[str, QuintileTotals]]  # by index, then by breakdown or ""
    programmes: Costing | None = None
    problems: Sequence[str] = ()  # with plugins that this spec does not use

    @property
    def wave_tools(self) -> dict[str, Tool]:
        """The tools that `refit: true` adds, by the stems of their files."""
        return {
            tool_stem(name, wave, choice): replace(tool, name=tool_stem(name, wave, choice))
            for name, model in self.models.items()
            for wave, refit in model.refits.items()
            for choice, tool in refit.tools.items()
        }

    @property
    def fitted(self) -> dict[str, ModelResult]:
        """The models that were fitted on this survey. A saved tool codes its answers otherwise."""
        return {name: model for name, model in self.models.items() if not model.recipe.saved}

    @property
    def survey(self) -> Survey:
        """The households; of a census, the sample."""
        return self.plan.survey

    @property
    def groups(self) -> list[Grouping]:
        """The households by each entry of `report.by`."""
        questions, answers = self.survey.questions, self.survey.answers
        return [
            Grouping.by_answer(name, questions[question], answers[question])
            for name, question in self.plan.groups.items()
        ]

    @property
    def has_intervals(self) -> bool:
        """Whether the report prints intervals, as it does unless the spec has `bootstrap: 0`."""
        return self.plan.document.spec.validation.bootstrap > 0

    def folds_of(self, model: ModelResult) -> Ints:
        """The fold whose tool gave each score in `model.evaluation`. Each has its own scale."""
        return self.plan.folds if model.held_out else np.zeros(len(self.survey), np.int8)

    @property
    def rates(self) -> Mapping[str, Estimate]:
        """The percent poor, by target."""
        return self.plan.overview.rates

    def with_line_error(self, measured: Interval, target: str, power: int = 0) -> Interval:
        """A percent headcount, gap or severity, with its line estimated again in each replicate."""
        return with_line_error(measured, self.survey, self.replicates, target, power)

    @cached_property
    def by_target(self) -> dict[str, list[ModelResult]]:
        """For each target, the models to compare: those held out, or all if none was."""
        grouped: dict[str, list[ModelResult]] = {}
        for model in self.models.values():
            if model.target:
                grouped.setdefault(model.target, []).append(model)
        comparable = {}
        for target, models in grouped.items():
            held_out = [model for model in models if model.held_out]
            comparable[target] = held_out or models
        return comparable

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """For each target with held-out results, the best model and its lead over the second."""

        def reach(model: ModelResult) -> Interval:
            return model.accuracy["reach"]

        verdicts = {}
        for target, models in self.by_target.items():
            ranked = [
                model for model in models if model.held_out and np.isfinite(reach(model).estimate)
            ]
            ranked.sort(key=lambda model: -round(reach(model).estimate, 8))
            if len(ranked) == 1:
                verdicts[target] = Verdict(ranked[0], second=None, lead=None)
            elif ranked:
                best, second = ranked[:2]
                verdicts[target] = Verdict(best, second, lead=reach(best) - reach(second))
        return verdicts
