"""Which tool to take to the field: the shortest of those that do about as well as the best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from povspec.study.needs import FEW_POOR, poor_per_fold
from povspec.study.objections import MATTERS, objections
from povspec.study.refits import TOLERATED
from povspec.study.results import ModelResult, Study
from povspec.tool.listing import questions_of
from povspec.tool.rule import Additive
from povspec.validation.bootstrap import Interval

WIDEST_INTERVAL = 20.0  # points of reach, from one limit to the other


@dataclass(frozen=True, eq=False, kw_only=True)
class Recommendation:
    """The advice for one poverty line.

    Attributes:
        model: The tool to use; None if each is warned against or cannot go to the field.
        best: The model with the highest held-out reach, whether or not it can be used.
        objections: The grounds on which each model is warned against, by its name.
        undecided: Models that may be as good as the best, and may be far behind it.
        is_imprecise: Whether the survey leaves even the featured model's own reach in doubt.
    """

    model: ModelResult | None
    best: ModelResult
    objections: Mapping[str, Sequence[str]]
    undecided: Sequence[ModelResult]
    is_imprecise: bool

    @property
    def featured(self) -> ModelResult:
        """The model whose figures a brief gives: the recommended one, or else the best."""
        return self.model or self.best

    @property
    def is_second_best(self) -> bool:
        """Whether no model that does about as well as the best could be recommended."""
        return self.model is not None and not about_as_good(self.model, self.best)

    @property
    def too_small_to_tell(self) -> bool:
        """Whether a larger survey could well change the advice."""
        return self.is_imprecise or bool(self.undecided)


def recommendation_for(study: Study, target: str) -> Recommendation | None:
    """The advice for this line, or None if no model was validated against it."""
    verdict = study.verdicts.get(target)
    if verdict is None:
        return None
    best = verdict.best
    models = [m for m in study.by_target[target] if np.isfinite(m.accuracy["reach"].estimate)]
    grounds = objections(study, target)
    usable = [model for model in models if can_go_to_field(model) and not grounds[model.name]]
    contenders = [model for model in usable if about_as_good(model, best)]
    if usable and not contenders:
        best_usable = max(usable, key=_reach)
        contenders = [model for model in usable if about_as_good(model, best_usable)]
    chosen = min(contenders, key=_preference, default=None)
    return Recommendation(
        model=chosen,
        best=best,
        objections=grounds,
        undecided=[model for model in models if _is_undecided(behind(model, best))],
        is_imprecise=_is_imprecise(study, chosen or best),
    )


def featured_model(study: Study, target: str) -> ModelResult:
    """The one model to show for this line. With no validation, that of the highest reach."""
    advice = recommendation_for(study, target)
    return advice.featured if advice else max(study.by_target[target], key=_reach)


def can_go_to_field(model: ModelResult) -> bool:
    """Whether its tool can be saved and exported, as one whose score is a sum can."""
    return isinstance(model.tool.rule, Additive)


def length_of(model: ModelResult) -> float:
    """The number of questions that an interviewer asks. Of an interview that stops, the mean."""
    return model.interview.questions if model.interview else len(questions_of(model.tool))


def behind(model: ModelResult, best: ModelResult) -> Interval:
    """The best model's reach less this one's, paired."""
    return best.accuracy["reach"] - model.accuracy["reach"]


def about_as_good(model: ModelResult, best: ModelResult) -> bool:
    """Whether it is not clearly behind the best in reach, and is within two points of it."""
    gap = behind(model, best)
    return not gap.low > 0 and gap.estimate <= TOLERATED


def has_few_poor(study: Study, target: str) -> bool:
    """Whether a fold has so few poor households that held-out reach runs high."""
    return poor_per_fold(study.plan.folds, study.survey.poor[target]) < FEW_POOR


def _reach(model: ModelResult) -> float:
    return round(float(np.nan_to_num(model.accuracy["reach"].estimate)), 8)


def _preference(model: ModelResult) -> tuple[float, bool, float]:
    """The shortest; then one whose cut wastes little of its ranking; then the highest reach."""
    lost_by_its_cut = _reach(model) - model.accuracy["bpac"].estimate
    return length_of(model), lost_by_its_cut > 2 * MATTERS, -_reach(model)


def _is_undecided(gap: Interval) -> bool:
    return gap.low <= 0 and gap.high > MATTERS


def _is_imprecise(study: Study, model: ModelResult) -> bool:
    reach = model.accuracy["reach"]
    lacks_interval = study.has_intervals and not np.isfinite(reach.low)  # as in one cluster
    is_wide = reach.high - reach.low > WIDEST_INTERVAL
    return bool(lacks_interval or is_wide or has_few_poor(study, model.target))
