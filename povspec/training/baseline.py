"""Learns a tool's Baseline: how its survey answered, and how those answers went together."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from povspec.arrays import Flags, Floats, Ints
from povspec.limits import FEWEST_HOUSEHOLDS
from povspec.questions.question import Question
from povspec.survey import weighted
from povspec.survey.survey import Survey
from povspec.tool.gates.baseline import Baseline, Distribution, Relation, Signals
from povspec.tool.tool import Tool
from povspec.training.bands import band_edges
from povspec.training.number_profile import learn_number_profile

_ENOUGH_HOUSEHOLDS = 50_000
_FEW_IN_A_FIFTH = 20  # households, which are too few to give a share of blanks
_WEAK_CORRELATION = 0.15  # which a real group of households could well reverse


def learn_baseline(tool: Tool, survey: Survey, score: Floats) -> Baseline:
    """The weighted distributions and correlations of answers, against which files are checked.

    A large survey is thinned to evenly spaced households. `score` has one for each household.
    """
    spaced = slice(None, None, len(survey) // _ENOUGH_HOUSEHOLDS + 1)
    weight = survey.weight_by_household[spaced]  # a file's shares are of its households
    rows = weight > 0
    weight = weight[rows]
    score = np.asarray(score[spaced])[rows]
    answers = {name: np.asarray(survey.answers[name][spaced])[rows] for name in tool.by_name}
    fifth = weighted.quantile_groups(score.round(10), weight, 5).astype(int) - 1
    distributions = {
        question.name: _distribution(question, answers[question.name], score, fifth, weight)
        for question in tool.questions
    }
    signals = Signals(distributions, tool.by_name, tool.scored, answers)
    raw_inputs = {name: _raw_inputs(tool, name) for name in tool.by_name}
    relations = (
        _relation(tool, names, raw_inputs, signals, weight) for names in _questions_to_watch(tool)
    )
    return Baseline(len(survey), distributions, tuple(filter(None, relations)))


def _distribution(
    question: Question, stored: NDArray[Any], score: Floats, fifth: Ints, weight: Floats
) -> Distribution:
    blank = question.is_blank(stored)
    blank_share, most_blank = _shares_blank(blank, fifth, weight) if blank.any() else (0.0, 0.0)
    if question.own_answers:  # which are left out of the bands
        blank = np.isnan(question.values(stored))
    stored, score, weight = stored[~blank], score[~blank], weight[~blank]
    edges: tuple[float, ...] = ()
    profile = None
    positions = stored
    size = len(question.answers)
    if question.kind == "number":
        if question.allowed.ends_only and question.allowed.high is not None:
            edges = (question.allowed.high,)
        elif len(stored):
            edges = band_edges(stored, weight)
            if question.formula != question.name:  # a term such as age^2 is in no file
                profile = learn_number_profile(stored, fifth[~blank] == 0)
        positions = np.searchsorted(edges, stored, side="right")
        size = len(edges) + 1

    positions = positions.astype(np.intp)  # or each count would convert them
    common = np.bincount(positions, minlength=size) >= FEWEST_HOUSEHOLDS
    totals = np.bincount(positions, weight, size)
    shares, signals = np.zeros(size), np.zeros(size)
    if common.any():
        shares[common] = totals[common] / totals.sum()
        means = np.bincount(positions, weight * score, size)[common] / totals[common]
        signals[common] = means - np.average(means, weights=totals[common])
    return Distribution(
        edges=edges,
        shares=tuple(shares.round(4).tolist()),
        signals=tuple(map(_rounded, signals.round(10))),
        blank=round(blank_share, 4),
        most_blank=round(most_blank, 4),
        profile=profile,
    )


def _shares_blank(blank: Flags, fifth: Ints, weight: Floats) -> tuple[float, float]:
    """The share of the weight that gave no answer: overall, and at most in any fifth."""
    overall = np.average(blank, weights=weight)
    is_large = np.bincount(fifth) >= _FEW_IN_A_FIFTH
    by_fifth = np.bincount(fifth, weight * blank)[is_large] / np.bincount(fifth, weight)[is_large]
    return float(overall), float(max([overall, *by_fifth]))


def _questions_to_watch(tool: Tool) -> list[tuple[str, ...]]:
    """Each question that a file may hold, and each set that shares a pair of codes.

    A registry that codes yes and no the other way does so in all such questions at once.
    """
    # One answer's dummy has no steady relation, and if swapped it clashes with its family.
    dummies = {
        name for question in tool.questions if question.is_one_of for name in question.inputs
    }
    in_files = [
        question
        for question in tool.questions
        if question.formula != question.name
        and question.name not in dummies
        and not question.is_area
    ]
    by_codes = defaultdict(list)
    for question in in_files:
        if question.pair_of_codes and not question.formula:
            by_codes[question.pair_of_codes].append(question.name)
    sets = [tuple(names) for names in by_codes.values() if len(names) > 1]
    return [*((question.name,) for question in in_files), *sets]


def _relation(
    tool: Tool,
    names: tuple[str, ...],
    raw_inputs: dict[str, set[str]],
    signals: Signals,
    weight: Floats,
) -> Relation | None:
    """None where the relation is too weak for a reversal to mean anything."""
    roots = {root for name in names for root in raw_inputs[name]}
    overlapping = tuple(name for name in tool.scored if roots & raw_inputs[name])
    if len(overlapping) == len(tool.scored):
        return None
    pair = signals.pair(names, overlapping)
    correlation = weighted.correlation(pair[0].round(10), pair[1].round(10), weight)
    if abs(correlation) < _WEAK_CORRELATION:
        return None
    means = np.average(pair, axis=1, weights=weight)
    deviations = np.sqrt(np.average((pair - means[:, None]) ** 2, axis=1, weights=weight))
    return Relation(
        questions=names,
        overlapping=overlapping,
        means=(_rounded(means[0].round(10)), _rounded(means[1].round(10))),
        deviations=(_rounded(deviations[0]), _rounded(deviations[1])),
        correlation=round(correlation, 3),
    )


def _raw_inputs(tool: Tool, name: str) -> set[str]:
    """The questions without a formula that this one is worked out from; or itself."""
    reached = {name}
    for question in reversed(tool.questions):  # a derived question follows its inputs
        if question.name in reached:
            reached |= set(question.inputs)
    return {name for name in reached if not tool.by_name[name].formula}


def _rounded(number: float) -> float:
    return float(f"{number:.4g}") + 0.0
