"""Fits and validates every model of a plan. One that fails does not lose the others."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial

import numpy as np

from povspec.errors import PovspecError, one_line
from povspec.resources import release
from povspec.study import giveaways
from povspec.study.crossing import HeldOut, cross_validate, reach_by_length
from povspec.study.judging import cuts_for_other_lines, judge
from povspec.study.plan import Plan
from povspec.study.quintiles import quintile_totals
from povspec.study.results import Judged, ModelResult, Study, WaveResult
from povspec.study.transfer import apply_to_wave, miscoding_warnings
from povspec.survey import weighted
from povspec.survey.survey import Survey
from povspec.tool.saved.storage import can_save, to_json
from povspec.training.baseline import learn_baseline
from povspec.training.calibration import check_cut
from povspec.training.model_error import model_error
from povspec.training.recipe import Recipe
from povspec.training.train import Training, train
from povspec.validation.bootstrap import Replicates, rao_wu
from povspec.validation.folds import NEVER
from povspec.workers import Tell, silently


def run_plan(plan: Plan, tell: Tell = silently) -> Study:
    runner = _Runner(plan, tell)
    for recipe in plan.recipes:
        with _noting(runner.failures, recipe.name):
            runner.models[recipe.name] = runner.run(recipe)
    if not runner.models:
        place = partial(plan.document.where, "models")
        raise PovspecError(*(f"{place(name)}: {why}" for name, why in runner.failures.items()))
    models = {n: runner.models[n] for n in plan.document.spec.models if n in runner.models}
    tools = {name: model.tool for name, model in models.items()}
    quintiles = quintile_totals(plan.survey, tools, plan.groups)
    plan = replace(plan, survey=replace(plan.survey, census=None))  # its database is about to close
    return Study(plan, models, runner.failures, runner.replicates, runner.provenance, quintiles)


@contextmanager
def _noting(failures: dict[str, str], name: str) -> Iterator[None]:
    try:
        yield
    except PovspecError as error:
        failures[name] = str(error)
    except Exception as error:  # a plugin's own fault
        failures[name] = f"{type(error).__name__}: {one_line(error)}"


class _Runner:
    def __init__(self, plan: Plan, tell: Tell) -> None:
        self.plan, self.survey, self.tell = plan, plan.survey, tell
        self.fits = int(plan.folds.max()) + 2  # of each model: the whole, then each fold
        self.scheme = plan.document.spec.validation
        self.models: dict[str, ModelResult] = {}
        self.held: dict[str, HeldOut] = {}
        self.failures: dict[str, str] = {}
        self.replicates = cache(self._replicates)
        self.closeness = cache(partial(giveaways.closeness, plan.survey))
        self.provenance: dict[str, str | int] = {
            "povspec": release(),
            "survey": plan.title,
            "households": plan.survey.households,
            "counts": plan.document.spec.survey.count,
            "seed": self.scheme.seed,
            "data_hash": _digest(plan.survey),
        }
        if plan.document.spec.data.path.startswith("example:simulated"):
            self.provenance["data"] = "simulated"

    def _replicates(self, wave: str | None = None) -> Replicates:
        survey = self.survey if wave is None else self.plan.waves[wave].survey
        return rao_wu(survey.design, self.scheme.bootstrap, self.scheme.seed)

    def _starting(self, recipe: Recipe, fold: int = -1) -> None:
        names = [own.name for own in self.plan.recipes]
        done = names.index(recipe.name) * self.fits + fold + 1
        self.tell(f"Fitting {recipe.name}", done, len(names) * self.fits)

    def run(self, recipe: Recipe) -> ModelResult:
        self._starting(recipe)
        survey, folds, seed = self.survey, self.plan.folds, self.scheme.seed
        if failed := [name for name in recipe.after if name not in self.models]:
            raise PovspecError(f"it takes the choice of {failed[0]}, which failed")
        training = train(recipe, survey, seed, {n: self.models[n].chosen for n in recipe.after})
        cut_warnings = check_cut(recipe, training.tool.decision, training.score, survey)
        tool = replace(training.tool, id=self.plan.id, provenance=self.provenance)
        tool = replace(tool, baseline=learn_baseline(tool, survey, training.score))
        if recipe.target.status:
            tool = replace(tool, model_error=model_error(tool, survey, training.score))
        notes, details = list(training.notes), dict(training.details)
        equations = training.equations()
        if can_save(tool):
            to_json(tool)  # a state that is not JSON fails here, with its model
        else:
            notes.append("This method supplies no state, so it is compared but not saved.")
        in_sample = self._in_sample(recipe, training)
        if classes := tool.decision.classes:
            shares = np.bincount(in_sample.columns["class"] - 1, survey.weight, classes)
            details |= {"k": classes, "shares": (100 * shares / shares.sum()).tolist()}
        held = self._cross_validate(recipe, training)
        if held and held.agrees is not None:
            details["held_out_agreement"] = 100 * weighted.mean(held.agrees, survey.weight)
        held_out = None
        if held and (status := recipe.target.status):
            boot, rows = self.replicates(), folds != NEVER
            held_out = judge(survey, status, rows, held.columns, held.selected_for, folds, boot)
        waves = self._waves(recipe, replace(training, tool=tool))
        return ModelResult(
            recipe=recipe,
            tool=tool,
            chosen=training.chosen,
            households=training.households,
            details=details,
            notes=[*notes, *(note for equation in equations for note in equation.notes)],
            warnings=[
                *training.warnings,
                *cut_warnings,
                *self._giveaways(recipe, tool.scored),
                *miscoding_warnings(waves),
            ],
            equations=equations,
            exhibits=training.exhibits,
            in_sample=in_sample,
            held_out=held_out if held_out and held_out.accuracy else None,
            fold_choices=held.choices if held and _is_validated(recipe, training) else (),
            by_length=lambda: (
                reach_by_length(recipe, survey, folds, seed, held, self.replicates())
                if held
                else {}
            ),
            waves=waves,
        )

    def _in_sample(self, recipe: Recipe, training: Training) -> Judged:
        survey, status = self.survey, recipe.target.status
        everyone = np.ones(len(survey), bool)
        if recipe.ranks:
            columns = training.tool.decision.apply(training.score[:, None])
        else:
            columns = training.tool.apply(survey.answers, len(survey))
        if not status:
            return Judged(everyone, columns, None)
        cuts = cuts_for_other_lines(recipe, training, survey)
        selected_for = {name: training.score < cut for name, cut in cuts.items()}
        one_fold = np.zeros(len(survey), np.int8)
        return judge(survey, status, everyone, columns, selected_for, one_fold, self.replicates())

    def _cross_validate(self, recipe: Recipe, training: Training) -> HeldOut | None:
        followed = any(recipe.name in other.after for other in self.plan.recipes)
        if (self.plan.folds == NEVER).all() or not (_is_validated(recipe, training) or followed):
            return None
        with _noting(self.failures, f"{recipe.name}, in the folds"):
            if failed := [name for name in recipe.after if name not in self.held]:
                raise PovspecError(f"it takes the choice of {failed[0]}, which failed")
            folds, seed = self.plan.folds, self.scheme.seed
            self.held[recipe.name] = cross_validate(
                recipe, self.survey, folds, seed, self.held, partial(self._starting, recipe)
            )
        return self.held.get(recipe.name)

    def _waves(self, recipe: Recipe, training: Training) -> dict[str, WaveResult]:
        results = {}
        for name, wave in self.plan.waves.items():
            with _noting(self.failures, f"{recipe.name}, on wave {name}"):
                results[name] = apply_to_wave(
                    recipe, training, wave, self.replicates(name), self.scheme.seed
                )
        return results

    def _giveaways(self, recipe: Recipe, scored: tuple[str, ...]) -> list[str]:
        if recipe.method.learns == "nothing":
            return []
        found = {name: self.closeness(name, recipe.target.status) for name in scored}
        return [giveaways.note(name, r) for name, r in found.items() if r > giveaways.CLOSE]


def _is_validated(recipe: Recipe, training: Training) -> bool:
    """Whether held-out households can judge it: by a target, or by the model that it imitates."""
    return bool(recipe.target.status or training.imitated)


def _digest(survey: Survey) -> str:
    """Of the values in use, so it is the same for any file format or row order."""
    digest = hashlib.sha256()
    weight = (survey.weight / survey.weight.mean()).astype(np.float32)
    for column in (survey.fingerprints(), weight, survey.design.cluster.astype(np.int32)):
        digest.update(column.tobytes())
    return digest.hexdigest()
