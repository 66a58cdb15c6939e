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
    """The folds that are held out in turn, in order."""
    return [int(fold) for fold in np.unique(folds) if fold != NEVER]


def cross_validate(
    recipe: Recipe,
    survey: Survey,
    folds: Ints,
    seed: int,
    others: Mapping[str, HeldOut],
    on_fold: Callable[[int], None],
) -> HeldOut:
    """Train the whole recipe without each fold in turn, and score that fold's households.

    Args:
        recipe: The model line. Its selection, fit and cut are all repeated in each fold.
        survey: The households.
        folds: Each household's fold, or `NEVER` for one that is only trained on.
        seed: For any randomness in training.
        others: The results of the models whose choice of indicators this one takes.
        on_fold: Called with each fold's number as it starts, to show progress.
    """
    columns: dict[str, Floats] = defaultdict(lambda: np.full(len(survey), np.nan))
    selected_for: dict[str, Floats] = defaultdict(lambda: np.full(len(survey), np.nan))
    choices, paths = [], []
    for position, fold in enumerate(fold_numbers(folds)):
        on_fold(fold)
        rows = folds == fold
        rest = survey.take(~rows)
        chosen_by = {name: others[name].choices[position] for name in recipe.after}
        training = train(recipe, rest, seed, chosen_by)
        answers = {name: stored[rows] for name, stored in survey.answers.items()}
        size = int(rows.sum())
        predictions = training.tool.apply(answers, size)
        if training.imitated:
            original = nearest_class(outputs_of(training.imitated, answers, size)) + 1
            predictions["agrees"] = predictions["class"] == original
        for name, values in predictions.items():
            columns[name][rows] = values
        for name, cut in cuts_for_other_lines(training, rest).items():
            selected_for[name][rows] = predictions["score"] < cut
        choices.append(training.chosen)
        paths.append(training.path)
    in_every_fold = {
        name: selected
        for name, selected in selected_for.items()
        if not np.isnan(selected[folds != NEVER]).any()
    }
    agrees = columns.pop("agrees", None)
    return HeldOut(
        columns=dict(columns),
        selected_for=in_every_fold,
        agrees=agrees,
        choices=choices,
        paths=paths,
    )


def reach_by_length(
    recipe: Recipe, survey: Survey, folds: Ints, seed: int, held: HeldOut, replicates: Replicates
) -> dict[int, Interval]:
    """Held-out reach by number of questions, from refitting each fold's own shorter choices."""
    reach = {}
    for length in range(min(map(len, held.paths), default=0)):
        score = np.zeros(len(survey))
        for fold, path in zip(fold_numbers(folds), held.paths, strict=True):
            terms = tuple(
                term for term in recipe.terms if term.indicator in (*path[length], *recipe.keep)
            )
            shorter = replace(recipe, terms=terms, selectors=(), after=())
            # Questions without any effect make no card, and leave the fold tied.
            try:
                tool = train(shorter, survey.take(folds != fold), seed, {}).tool
            except PovspecError:
                continue
            score[folds == fold] = tool.apply(survey.answers, len(survey))["score"][folds == fold]
        accuracy = accuracy_of(
            survey,
            recipe.target.status,
            rows=folds != NEVER,
            score=score,
            selected=score < 0,  # reach does not depend on the cut
            fold=folds,
            replicates=replicates,
        )
        if accuracy:
            reach[length + 1] = accuracy["reach"]
    return reach
