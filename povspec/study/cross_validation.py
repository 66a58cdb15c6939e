"""Cross-validation: each recipe is trained on a copy of the other folds, and scores this one."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.errors import PovspecError
from povspec.study.evaluation import accuracy_of, cuts_for_other_lines
from povspec.survey.survey import Survey
from povspec.tool.decision import nearest_class
from povspec.tool.rule import outputs_of
from povspec.training.recipe import Recipe
from povspec.training.train import train
from povspec.validation.bootstrap import Interval, Replicates
from povspec.validation.folds import NEVER


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each household's results from the tool that never saw it; NaN if it was never held out."""

    columns: dict[str, Floats]
    selected_for: dict[str, Floats]  # under each other line's cut
    agrees: Floats | None  # whether a short rule gives the class of the model that it imitates
    choices: list[tuple[str, ...]] = field(default_factory=list)
    paths: list[Sequence[Sequence[str]]] = field(default_factory=list)


def fold_numbers(folds: Ints) -> list[int]:
    return [int(k) for k in np.unique(folds) if k != NEVER]


def cross_validate(
    recipe: Recipe,
    survey: Survey,
    folds: Ints,
    seed: int,
    others: Mapping[str, HeldOut],
    starting: Callable[[int], None],
) -> HeldOut:
    columns: dict[str, Floats] = defaultdict(lambda: np.full(len(survey), np.nan))
    selected_for: dict[str, Floats] = defaultdict(lambda: np.full(len(survey), np.nan))
    choices, paths = [], []
    for at, k in enumerate(fold_numbers(folds)):
        starting(k)
        rows = folds == k
        rest = survey.take(~rows)
        training = train(recipe, rest, seed, {n: others[n].choices[at] for n in recipe.after})
        answers, size = {q: stored[rows] for q, stored in survey.answers.items()}, int(rows.sum())
        found = training.tool.apply(answers, size)
        if training.imitated:
            original = nearest_class(outputs_of(training.imitated, answers, size)) + 1
            found["agrees"] = found["class"] == original
        for name, values in found.items():
            columns[name][rows] = values
        for name, cut in cuts_for_other_lines(training, rest).items():
            selected_for[name][rows] = found["score"] < cut
        choices.append(training.chosen)
        paths.append(training.path)
    whole = {name: s for name, s in selected_for.items() if not np.isnan(s[folds != NEVER]).any()}
    agrees = columns.pop("agrees", None)
    return HeldOut(dict(columns), whole, agrees, choices, paths)


def reach_by_length(
    recipe: Recipe, survey: Survey, folds: Ints, seed: int, held: HeldOut, replicates: Replicates
) -> dict[int, Interval]:
    """Each fold's own shorter choices, fitted and judged as the whole model was."""
    reach = {}
    for length in range(min(map(len, held.paths), default=0)):
        score = np.zeros(len(survey))
        for k, path in zip(fold_numbers(folds), held.paths, strict=True):
            terms = tuple(t for t in recipe.terms if t.indicator in (*path[length], *recipe.keep))
            shorter = replace(recipe, terms=terms, selectors=(), after=())
            # Questions without any effect make no card, and leave the fold tied.
            try:
                tool = train(shorter, survey.take(folds != k), seed, {}).tool
            except PovspecError:
                continue
            score[folds == k] = tool.apply(survey.answers, len(survey))["score"][folds == k]
        status, rows = recipe.target.status, folds != NEVER
        if found := accuracy_of(survey, status, rows, score, score < 0, folds, replicates):
            reach[length + 1] = found["reach"]
    return reach
