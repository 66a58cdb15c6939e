"""Adds to a model's result how it did on the households that each fold held out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from povspec.phrases import phrase
from povspec.plugin.findings import Statistic, values_of
from povspec.study import giveaways
from povspec.study.cross_validation import Fold, FoldResult, fold_numbers, pooled
from povspec.study.evaluation import Evaluation, evaluate
from povspec.study.imitation import compare_quintiles
from povspec.study.interviews import compare_with_full, trade_off
from povspec.study.plan import Plan
from povspec.study.quotas import EVERYONE
from povspec.study.results import ModelResult
from povspec.study.shorter import reach_by_length
from povspec.survey import weighted
from povspec.training.completeness import can_score, without_unscored
from povspec.validation.bootstrap import Replicates
from povspec.validation.folds import NEVER


def with_held_out(
    model: ModelResult, by_fold: Sequence[Fold], plan: Plan, replicates: Replicates
) -> ModelResult:
    """The model with its held-out figures, from its result in each of the plan's folds."""
    recipe, survey, folds = model.recipe, plan.survey, plan.folds
    results = [fold.results[model.name] for fold in by_fold]
    others = pooled([result.others for result in results], folds)
    choices = [result.chosen for result in results]
    if "agrees" in others:
        model = _with_agreement(model, 100 * weighted.mean(others["agrees"], survey.weight))
    if recipe.is_tested or "agrees" in others:
        model = replace(model, fold_choices=choices)
    evaluation = _evaluation(model, results, plan, replicates) if recipe.is_tested else None
    if evaluation is None:
        return model
    model = _checked_for_giveaways(replace(model, held_out=evaluation))
    shorter = {
        length: pooled([result.shorter[length] for result in results], folds)
        for length in results[0].shorter
        if all(length in result.shorter for result in results)
    }
    if model.target:
        reach = reach_by_length(shorter, survey, model.target, folds, replicates)
        model = replace(model, reach_by_length=reach)
    if model.quotas:
        first_percent = np.nan_to_num(others["first_percent"], nan=EVERYONE).astype(np.intp)
        model = replace(model, quotas=replace(model.quotas, first_percent=first_percent))
    if model.imitation:
        imitation = compare_quintiles(
            recipe,
            survey,
            short=evaluation.columns,
            full=pooled([result.imitated for result in results], folds),
            shorter=shorter,
            breakdowns=plan.groups,
            replicates=replicates,
        )
        model = replace(model, imitation=imitation)
    return _with_interview(model, results, plan, replicates)


def _checked_for_giveaways(model: ModelResult) -> ModelResult:
    warnings = model.fit.warnings
    is_said = any(warning.id == "indicator.giveaway" for warning in warnings)
    if is_said or not model.target or model.recipe.method.learns == "nothing":
        return model
    area = model.accuracy["auc"].estimate
    if not area > giveaways.NEARLY_PERFECT:
        return model
    return replace(
        model, fit=replace(model.fit, warnings=[*warnings, giveaways.too_accurate(area)])
    )


def _with_agreement(model: ModelResult, percent: float) -> ModelResult:
    agreement = Statistic("held_out_agreement", percent, phrase("held out (%)"))
    fit = replace(
        model.fit,
        statistics=[*model.fit.statistics, agreement],
        details={**model.fit.details, **values_of([agreement])},
    )
    return replace(model, fit=fit)


def _evaluation(
    model: ModelResult, results: Sequence[FoldResult], plan: Plan, replicates: Replicates
) -> Evaluation | None:
    folds = plan.folds
    columns = pooled([result.columns for result in results], folds)
    if not model.target:
        return Evaluation(folds != NEVER, columns, None)
    scored = can_score(model.recipe, plan.survey)
    evaluation = evaluate(
        plan.survey,
        model.target,
        rows=(folds != NEVER) & scored,
        columns=without_unscored(columns, scored),
        selected_for=pooled([result.selected_for for result in results], folds),
        fold=folds,
        replicates=replicates,
    )
    return evaluation if evaluation.accuracy else None


def _with_interview(
    model: ModelResult, results: Sequence[FoldResult], plan: Plan, replicates: Replicates
) -> ModelResult:
    if not model.recipe.stop:
        return model
    survey, folds = plan.survey, plan.folds
    interview = compare_with_full(survey, model.evaluation.columns, folds != NEVER, replicates)
    if model.target:
        numbered = zip(fold_numbers(folds), results, strict=True)
        tools = {fold: result.stopping_tool for fold, result in numbered if result.stopping_tool}
        points = trade_off(survey, model.target, folds, tools, replicates)
        interview = replace(interview, trade_off=points)
    warnings = [*model.fit.warnings, *interview.warnings(model.recipe.stop)]
    return replace(model, interview=interview, fit=replace(model.fit, warnings=warnings))
