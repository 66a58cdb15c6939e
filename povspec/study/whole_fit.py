"""Fits a model on the whole survey, and applies its tool there and to the waves."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, cached_property, partial

import numpy as np

from povspec.errors import one_line
from povspec.failures import Failures
from povspec.messages import Message
from povspec.plugin.findings import Statistic
from povspec.study import giveaways
from povspec.study.area_checks import check_areas
from povspec.study.cross_validation import require_followed
from povspec.study.evaluation import (
    Evaluation,
    cuts_for_other_lines,
    evaluate,
    predictions_of,
    with_curves,
)
from povspec.study.final_fit import exhibits_of, final_fit, no_exhibits
from povspec.study.finishing import finished_tool
from povspec.study.heaps import empty_quintiles
from povspec.study.imitation import compare_quintiles, full_quintiles, with_full_index
from povspec.study.index_findings import index_findings
from povspec.study.interviews import compare_with_full
from povspec.study.judging import judge_saved
from povspec.study.pickling import without_code
from povspec.study.plan import Plan
from povspec.study.provenance import provenance_of
from povspec.study.quotas import quotas_of
from povspec.study.refits import Refit, compare_choices
from povspec.study.results import ModelResult, WaveResult
from povspec.study.transfer import apply_frozen, apply_to_wave, miscoding_warnings
from povspec.tool.tool import Tool
from povspec.training.completeness import can_score, without_unscored
from povspec.training.cuts import check_cut
from povspec.training.recipe import Recipe
from povspec.training.train import Training, train
from povspec.validation.bootstrap import Replicates, rao_wu

Models = Mapping[str, ModelResult]


class WholeFitter:
    """Fits a plan's models one by one. Their results are in sample, until the folds' are added.

    Args:
        plan: The study's.
        replicates: How many bootstrap replicates to draw.
        refitted: For each wave with `refit: true`, its own models.
        failures: Gets whatever fails without costing a model.
    """

    def __init__(
        self, plan: Plan, replicates: int, refitted: Mapping[str, Models], failures: Failures
    ) -> None:
        self.plan = plan
        self.survey = plan.survey
        self.refitted = refitted
        self.failures = failures
        self.seed = plan.document.spec.validation.seed
        self.closeness = cache(partial(giveaways.closeness, plan.survey))
        self.provenance = provenance_of(plan)
        self.replicate_count = replicates
        self.wave_replicates = {
            name: rao_wu(wave.survey.design, replicates, self.seed)
            for name, wave in plan.waves.items()
        }

    @cached_property
    def replicates(self) -> Replicates:
        """The survey's, which are drawn once the spare cores have the folds to work on."""
        return rao_wu(self.survey.design, self.replicate_count, self.seed)

    def fit(self, recipe: Recipe, earlier: Models) -> ModelResult:
        """One model's result, given those of the models that were fitted before it."""
        if recipe.saved:
            return self._judge(recipe)
        require_followed(recipe, earlier)
        chosen_by = {name: earlier[name].fit.chosen for name in recipe.after}
        tools = {name: model.tool for name, model in earlier.items()}
        survey = with_full_index(self.survey, recipe.target, tools)
        training = train(recipe, survey, self.seed, chosen_by)
        warnings = check_cut(recipe, training.tool.decision, training.score, self.survey)
        training = replace(training, tool=finished_tool(training, self.plan, self.provenance))
        in_sample = self._in_sample(training)
        waves = self._waves(training)
        warnings += empty_quintiles(recipe, in_sample.columns, self.survey)
        warnings += self._giveaways(recipe, training.tool.scored)
        warnings += miscoding_warnings(waves)
        try:
            exhibits = exhibits_of(training)
        except Exception as error:  # a plugin's exhibit must not cost its model
            self.failures.keep_traceback(f"{recipe.name}, in its exhibits", error)
            exhibits = []
            warnings.append(no_exhibits(one_line(error)))
        classes = training.tool.decision.classes
        fit = final_fit(
            training,
            exhibits=exhibits,
            statistics=[Statistic("k", classes)] if classes else [],
            class_shares=self._class_shares(training.tool, in_sample),
            warnings=warnings,
        )
        model = ModelResult(
            recipe=without_code(recipe),
            tool=training.tool,
            fit=fit,
            in_sample=in_sample,
            held_out=None,
            fold_choices=(),
            reach_by_length={},
            waves=waves,
            findings=index_findings(self.plan.index_columns, self.survey, in_sample.columns),
            refits=self._refits(training, waves),
            areas=check_areas(training, self.plan),
            quotas=quotas_of(training, survey),
        )
        if recipe.stop:
            everyone = np.ones(len(survey), bool)
            interview = compare_with_full(survey, in_sample.columns, everyone, self.replicates)
            model = replace(model, interview=interview)
        if recipe.target.index and recipe.has_quintiles:
            imitation = compare_quintiles(
                recipe,
                survey,
                short=in_sample.columns,
                full=full_quintiles(recipe, survey, survey),
                shorter={},
                breakdowns=self.plan.groups,
                replicates=self.replicates,
            )
            model = replace(model, imitation=imitation)
        return model

    def _judge(self, recipe: Recipe) -> ModelResult:
        model = judge_saved(recipe, self.plan, self.provenance["data_hash"], self.replicates)
        waves = {}
        for name, wave in self.plan.waves.items():
            with self.failures.noting(f"{recipe.name}, on wave {name}"):
                waves[name] = apply_frozen(recipe, model.tool, wave, self.wave_replicates[name])
        fit = replace(model.fit, warnings=[*model.fit.warnings, *miscoding_warnings(waves)])
        return replace(model, recipe=without_code(recipe), fit=fit, waves=waves)

    def _refits(self, training: Training, waves: Mapping[str, WaveResult]) -> dict[str, Refit]:
        refits = {}
        for wave in self.refitted if training.recipe.target.status else ():
            with self.failures.noting(f"{training.recipe.name}, compared on wave {wave}"):
                refit = self._compared(training, wave, waves.get(wave))
                if refit.accuracy:
                    refits[wave] = refit
        return refits

    def _compared(self, training: Training, wave: str, result: WaveResult | None) -> Refit:
        plan = self.plan.refits[wave]
        again = self.refitted[wave].get(training.recipe.name)
        refit = compare_choices(
            training,
            wave=result.survey if result else plan.survey,
            frozen=result.frozen if result else None,
            scored=result.scored if result else np.zeros(len(plan.survey), bool),
            refitted=(again.tool, again.held_out) if again and again.held_out else None,
            folds=plan.folds,
            replicates=self.wave_replicates[wave],
        )
        provenance = {**provenance_of(plan), "score_from": self.plan.title}
        tools = {
            choice: replace(tool, provenance=provenance) if choice == "recut" else tool
            for choice, tool in refit.tools.items()
        }
        return replace(refit, tools=tools)

    def _class_shares(self, tool: Tool, in_sample: Evaluation) -> list[float]:
        classes = tool.decision.classes
        if not classes:
            return []
        weights = np.bincount(in_sample.columns["class"] - 1, self.survey.weight, classes)
        return (100 * weights / weights.sum()).tolist()

    def _in_sample(self, training: Training) -> Evaluation:
        survey = self.survey
        recipe = training.recipe
        status = recipe.target.status
        scored = can_score(recipe, survey)
        columns = predictions_of(training.tool, survey.answers, len(survey))
        if not status:
            return Evaluation(scored, without_unscored(columns, scored), None)
        cuts = cuts_for_other_lines(training, survey)
        selected_for = {
            name: training.score < cut.cut_for(survey.answers) for name, cut in cuts.items()
        }
        one_fold = np.zeros(len(survey), np.int8)
        evaluation = evaluate(
            survey,
            status,
            rows=scored,
            columns=without_unscored(columns, scored),
            selected_for=selected_for,
            fold=one_fold,
            replicates=self.replicates,
        )
        return with_curves(evaluation, survey)

    def _waves(self, training: Training) -> dict[str, WaveResult]:
        results = {}
        for name, wave in self.plan.waves.items():
            with self.failures.noting(f"{training.recipe.name}, on wave {name}"):
                replicates = self.wave_replicates[name]
                results[name] = apply_to_wave(training, wave, replicates, self.seed, self.failures)
        return results

    def _giveaways(self, recipe: Recipe, scored: tuple[str, ...]) -> list[Message]:
        if recipe.method.learns == "nothing" or recipe.target.index:
            return []
        correlations = {name: self.closeness(name, recipe.target.status) for name in scored}
        return [
            giveaways.note(name, correlation)
            for name, correlation in correlations.items()
            if correlation > giveaways.CLOSE
        ]
