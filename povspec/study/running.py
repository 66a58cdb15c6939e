"""Fits and validates every model of a plan. One that fails does not lose the others."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from povspec.errors import PovspecError
from povspec.failures import Failures
from povspec.spare_cores import SharedWork
from povspec.study.cross_validation import Fold, fold_numbers, run_fold, to_validate
from povspec.study.final_fit import no_exhibits
from povspec.study.held_out import with_held_out
from povspec.study.plan import Plan
from povspec.study.programmes import with_programmes
from povspec.study.provenance import file_hashes
from povspec.study.quintiles import quintile_totals
from povspec.study.results import ModelResult, Study
from povspec.study.whole_fit import Models, WholeFitter
from povspec.workers import THREADS, Progress, in_background, no_progress


def run_plan(plan: Plan, progress: Progress = no_progress) -> Study:
    """Do all the fitting that a report needs, while the plan's database is open."""
    failures = Failures()
    hashing = in_background(file_hashes, plan)
    refitted = {name: _refitted(name, plan, failures, progress) for name in plan.refits}
    has_intervals = plan.proposal or any(recipe.is_tested for recipe in plan.recipes)
    replicates = plan.document.spec.validation.bootstrap if has_intervals else 0
    fitter = WholeFitter(plan, replicates, refitted, failures)
    fitted = _models(fitter, progress, with_shorter=True)
    if plan.recipes and not fitted:
        place = partial(plan.document.where, "models")
        faults = [f"{place(name)}: {why}" for name, why in failures.reasons.items()]
        raise PovspecError(*faults).with_tracebacks(failures.tracebacks.values())
    models = {name: fitted[name] for name in plan.document.spec.models if name in fitted}
    tools = {name: model.tool for name, model in models.items() if not model.recipe.saved}
    study = Study(
        plan=plan.closed(),
        models=models,
        failures=failures.reasons,
        tracebacks=failures.tracebacks,
        replicates=fitter.replicates,
        provenance=fitter.provenance,
        file_hashes=hashing.result(),
        quintiles=quintile_totals(plan.survey, tools, plan.groups),
    )
    return with_programmes(study, failures)


def _refitted(wave: str, plan: Plan, failures: Failures, progress: Progress) -> Models:
    """The models fitted again on a wave. Only their tools and held-out decisions are wanted."""
    on_wave = Failures()
    models = _models(WholeFitter(plan.refits[wave], 0, {}, on_wave), progress, with_shorter=False)
    failures.include(f"the refit on wave {wave}", on_wave)
    return models


def _models(fitter: WholeFitter, progress: Progress, *, with_shorter: bool) -> Models:
    """Each model on the whole survey, while any spare cores start on the folds."""
    plan, failures = fitter.plan, fitter.failures
    validated = to_validate(plan.recipes)
    numbers = fold_numbers(plan.folds) if validated else []
    steps = len(plan.recipes) + len(numbers)
    task = partial(
        run_fold,
        survey=replace(plan.survey, census=None),
        folds=plan.folds,
        recipes=validated,
        seed=fitter.seed,
        with_shorter=with_shorter,
    )
    models: dict[str, ModelResult] = {}
    with SharedWork(task, numbers) as work:
        for done, recipe in enumerate(plan.recipes):
            progress(f"Fitting {recipe.name}", done, steps)
            with failures.noting(recipe.name):
                models[recipe.name] = fitter.fit(recipe, models)
        if not models:
            return models
        folds = work.results(lambda done: progress("Validating", len(plan.recipes) + done, steps))
    names = [recipe.name for recipe in validated if folds and recipe.name in models]
    whole = [_with_failures(models[name], folds, failures) for name in names]
    with ThreadPoolExecutor(THREADS) as threads:  # the replicates' sums let go of the interpreter
        pooling = {
            model.name: threads.submit(with_held_out, model, folds, plan, fitter.replicates)
            for model in filter(None, whole)
        }
        for name, pooled in pooling.items():
            with failures.noting(f"{name}, in the folds"):
                models[name] = pooled.result()
    return models


def _with_failures(
    model: ModelResult, folds: Sequence[Fold], failures: Failures
) -> ModelResult | None:
    """Notes what went wrong with the model in the folds. None if it failed in any."""
    whole, exhibits = f"{model.name}, in the folds", f"{model.name}, in its exhibits"
    for fold in reversed(folds):  # so that the first fold's reason stands
        if whole in fold.failures.reasons:
            failures.reasons[whole] = fold.failures.reasons[whole]
        tracebacks = fold.failures.tracebacks
        failures.tracebacks |= {p: tracebacks[p] for p in (whole, exhibits) if p in tracebacks}
    if whole in failures.reasons:
        return None
    for fold in folds:
        if exhibits in fold.failures.reasons:
            warnings = [*model.fit.warnings, no_exhibits(fold.failures.reasons[exhibits])]
            return replace(model, fit=replace(model.fit, warnings=warnings))
    return model
