"""From scores on the training households to probabilities, a cut and quintiles."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from povspec.arrays import Floats
from povspec.errors import PovspecError
from povspec.messages import Message, as_message, message
from povspec.plugin.binary import likelihood
from povspec.plugin.newton import newton
from povspec.plugin.ranking import Ranking, just_below
from povspec.survey import everyone, weighted
from povspec.survey.survey import Survey
from povspec.tool.decision import Curve, Decision
from povspec.training.card import TOP
from povspec.training.learned import Learned
from povspec.training.recipe import Recipe
from povspec.training.targets import log_welfare

_BACKWARDS = 0.35  # an ROC area that chance alone rarely gives on the rows that were fitted


def decide(
    recipe: Recipe, learned: Learned, survey: Survey, scores: Callable[[Survey], Floats]
) -> Decision:
    """Calibrate a score: its probability of being poor, its cut, and an index's quintiles.

    `scores` scores any part of the survey. The weights count even under `weighted=false`.
    """
    score = scores(survey)
    decision = Decision(points=recipe.card, classes=learned.classes, unusual=learned.fit.unusual)
    status = recipe.target.status
    if recipe.is_index:
        ranking = _ranking(survey, scores, "")
        decision = replace(decision, quintiles=tuple(ranking.share(k / 5) for k in range(1, 5)))
    if status and recipe.card:
        decision = replace(decision, lookups=_card_lookups(recipe, survey, score))
    elif status:
        decision = replace(decision, curve=_curve(recipe, learned, survey, score))
    if not recipe.ranks:
        return replace(decision, poor_class=recipe.method.gives == "classes" or bool(status))
    if recipe.cutoff is None:
        return decision
    thinned = recipe.cutoff.record.streams
    ranking = _ranking(survey, scores, status, thinned)
    if status and not recipe.is_index and ranking.auc < _BACKWARDS:
        raise PovspecError(
            f"the score runs backwards: the poor score higher (ROC area {ranking.auc:.2f}). "
            "A higher score must mean better off"
        )
    if status and "status" not in recipe.cutoff.record.needs:  # a quota counts everyone
        ranking = _ranking(survey, scores, "", thinned)
    if status:
        line = None if recipe.card else learned.fit.line
        ranking = replace(ranking, line=line, probability=decision.probability)
    return replace(decision, cut=cut_of(recipe, ranking))


def _card_lookups(recipe: Recipe, survey: Survey, score: Floats) -> dict[str, tuple[float, ...]]:
    """For each line, the probability of being poor at each total of points from 0 to 100."""
    status = recipe.target.status
    lines = [status, *survey.lines] if recipe.target.is_line else [status]
    lookups = {}
    for name in dict.fromkeys(lines):
        if is_mixed(survey, name):
            probabilities = logit_curve(score, survey, name).of(np.arange(TOP + 1.0))
            lookups[name] = tuple(probabilities.round(3).tolist())
    return lookups


def _ranking(
    survey: Survey, scores: Callable[[Survey], Floats], status: str, thinned: bool = True
) -> Ranking:
    """The ranking of every household; or with a `status`, of those for which that is known."""

    def columns(part: Survey) -> tuple[Floats, ...]:
        if not status:
            return scores(part), part.weight
        known = ~np.isnan(part.poor[status]) & (part.weight > 0)
        return scores(part)[known], part.weight[known], (part.weight * part.poor[status])[known]

    return Ranking.of_totals(*everyone.distribution(survey, columns, thinned))


def recut(recipe: Recipe, score: Floats, survey: Survey, status: str, line: float | None) -> float:
    """The cut for another line or survey, with the probability fitted again to it."""
    refitted = Decision(curve=logit_curve(score, survey, status))
    ranking = _ranking(replace(survey, census=None), lambda _: score, status)
    return cut_of(recipe, replace(ranking, line=line, probability=refitted.probability))


def cut_of(recipe: Recipe, ranking: Ranking) -> float:
    """The score at which the recipe's cut-off divides this ranking, moved clear of any tie."""
    assert recipe.cutoff is not None
    cut = float(recipe.cutoff.record.cut(ranking, **recipe.cutoff.arguments))
    if not np.isfinite(cut):
        raise PovspecError(f"the cut-off {recipe.cutoff.text} is not a finite number")
    # A household that is scored later may fall on a typed cut, though none of these does.
    return just_below(cut) if recipe.cutoff.record.typed else ranking.clear_of_ties(cut)


def check_cut(recipe: Recipe, decision: Decision, score: Floats, survey: Survey) -> list[Message]:
    """Warnings, or a fault, about the cut that was set on the whole survey."""
    if recipe.cutoff is None or decision.cut is None:
        return []
    cutoff = recipe.cutoff
    warnings: list[Message] = []
    if cutoff.record.check:
        # The tool selects among all households: those of unknown status count at the poverty rate.
        poor = survey.poor.get(recipe.target.status)
        if poor is not None:
            poor = np.where(np.isnan(poor), weighted.mean(poor, survey.weight), poor)
        ranking = Ranking.of(score, survey.weight, poor, probability=decision.probability)
        if recipe.method.typed_formula:
            sign = -1 if recipe.method.negates(recipe.options) else 1
            ranking = replace(ranking, formula_sign=sign)
        warnings += map(as_message, cutoff.record.check(ranking, decision.cut, **cutoff.arguments))
    if decision.cut <= score.min():
        warnings.append(
            message("cutoff.no_one", "cutoff={cutoff} selects no one.", cutoff=cutoff.text)
        )
    elif decision.cut > score.max():
        warnings.append(
            message("cutoff.everyone", "cutoff={cutoff} selects everyone.", cutoff=cutoff.text)
        )
    return warnings


def is_mixed(survey: Survey, status: str) -> bool:
    """Whether some of the weight is poor by this line or column, and some is not."""
    return 0 < weighted.mean(survey.poor[status], survey.weight) < 1 - 1e-12


def require_both(survey: Survey, status: str, advice: str = "Check the units of the line") -> None:
    """Raise an error that ends in `advice`, unless some households are poor and some are not."""
    if not is_mixed(survey, status):
        who = "every" if np.nansum(survey.poor[status] * survey.weight) else "no"
        raise PovspecError(f"{who} household is poor by {status}. {advice}")


def _curve(recipe: Recipe, learned: Learned, survey: Survey, score: Floats) -> Curve:
    """The probability of being poor by the fit's own link, or else by a logit on the score."""
    if learned.fit.link in ("probit", "logit"):
        return Curve("probit" if learned.fit.link == "probit" else "logit", 0.0, -1.0)
    welfare, line = log_welfare(survey, recipe.target)
    if learned.fit.link is None or welfare is None:
        return logit_curve(score, survey, recipe.target.status)
    sigma = max(float(np.sqrt(weighted.mean((welfare - score) ** 2, survey.weight))), 1e-9)
    return Curve("probit", line / sigma, -1 / sigma)


def logit_curve(score: Floats, survey: Survey, status: str) -> Curve:
    """The weighted logit `P(poor) = expit(intercept + slope * score)`, with `slope <= 0`.

    A score that is constant, or higher among the poor, gives everyone the poverty rate.
    """
    known = ~np.isnan(survey.poor[status])
    score, poor, weight = score[known], survey.poor[status][known], survey.weight[known]
    weight = weight / weight.sum()
    rate = weight @ poor
    centre = weight @ score
    flat = Curve("logit", float(np.log(rate / (1 - rate))), 0.0)
    spread = np.sqrt(weight @ (score - centre) ** 2)
    if not spread > 1e-12 * abs(centre) or weight @ ((score - centre) * poor) >= 0:
        return flat
    if score[poor == 1].max() <= score[poor == 0].min():
        poor = 0.005 + 0.99 * poor  # a score that parts the poor perfectly has no finite slope
    standardised = np.array([np.ones(len(score)), (score - centre) / spread]).T
    start = np.array([flat.intercept, 0])
    intercept, slope = newton(partial(likelihood, standardised, poor, weight, "logit"), start).beta
    return Curve("logit", float(intercept - slope * centre / spread), float(slope / spread))
