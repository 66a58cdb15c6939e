"""Terms to the columns of a matrix. Fills, bands and shares are learned from the rows given."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from povspec import limits
from povspec.arrays import Flags, Floats, Ints
from povspec.errors import PovspecError
from povspec.phrases import joined
from povspec.plugin.encodings import Encoding
from povspec.plugin.matrix import Feature, FeatureKind
from povspec.questions.answers import NO_ANSWER
from povspec.questions.question import Question
from povspec.questions.spans import band_names
from povspec.survey import weighted
from povspec.survey.anonymity import anonymous_median
from povspec.survey.survey import Survey
from povspec.survey.tallies import AnswerTotals, answer_totals
from povspec.tool.pieces import Bands, Lookup, Piece, Points, Value
from povspec.training.bands import band_edges, without_thin_bands
from povspec.training.rare_answers import AVERAGE, POOLED, answer_groups, scale_values
from povspec.training.recipe import Term

_GRID = 200


@dataclass(frozen=True)
class _Column:
    """One column of a single question, before any interaction multiplies it."""

    name: str
    kind: FeatureKind
    piece: Piece


class Encoder:
    """Learns from a survey how to turn terms into columns.

    Args:
        survey: The training households.
        weigh: Gives the weights of any part of the survey.
        encoding: The method's treatment of numbers, ordinals, dummies and blanks.
        banded: Whether to cut numbers into bands whatever the encoding, as a card needs.
        fewest: The households that an answer needs for an effect of its own.
    """

    def __init__(
        self,
        survey: Survey,
        weigh: Callable[[Survey], Floats],
        encoding: Encoding,
        banded: bool,
        fewest: int = limits.FEWEST_HOUSEHOLDS,
    ) -> None:
        self.survey = survey
        self.weigh = weigh
        self.weights = weigh(survey)
        self.encoding = encoding
        self.fewest = fewest
        self.totals: Mapping[str, AnswerTotals] = {}
        self.banded = banded or encoding.numbers == "bands"

    def features(self, terms: Sequence[Term]) -> tuple[Feature, ...]:
        """The columns of these terms. An interaction has each product of its factors' columns."""
        present = {frozenset(), *(frozenset(term.questions) for term in terms)}
        asked = {name for term in terms for name in term.questions}
        self.totals = answer_totals(self.survey, asked, self.weigh)
        features: list[Feature] = []
        for term in terms:
            questions = [self.survey.questions[name] for name in term.questions]
            if self.banded and self._is_shape_of_a_number(term, present):
                continue
            factors = []
            for question in questions:
                # As in R, a factor drops its reference answer only beside the term without it.
                margin = frozenset(term.questions) - {question.name}
                reference = self.encoding.dummies == "reference" and margin in present
                factors.append(self._columns(question, reference))
            if len(features) + math.prod(map(len, factors)) > limits.COLUMNS:
                raise PovspecError(f"expands to more than the limit of {limits.COLUMNS:,} columns")
            for columns in product(*factors):
                feature = Feature(
                    name=joined((column.name for column in columns), ":"),
                    indicator=term.indicator,
                    kind=columns[0].kind if len(columns) == 1 else "interaction",
                    question=questions[0],
                    pieces=tuple(column.piece for column in columns),
                    given=term.given,
                )
                features.append(feature)
        return tuple(features)

    def _is_shape_of_a_number(self, term: Term, present: set[frozenset[str]]) -> bool:
        """Bands take any shape, so `age^2` adds nothing to `age`."""
        if term.questions == (term.indicator,) or frozenset([term.indicator]) not in present:
            return False
        return self.survey.questions[term.indicator].kind == "number"

    def _columns(self, question: Question, reference: bool) -> list[_Column]:
        stored = self.survey.answers[question.name]
        blank = question.is_blank(stored)
        totals = self.totals[question.name]
        if not totals.households.any():
            return []
        flagged = self.encoding.blanks == "flag" and self._estimable(blank, totals)
        if question.kind == "number":
            amounts = ~np.isnan(question.values(stored))
            columns = (
                self._number(question, stored, amounts, flagged, reference)
                if totals.households[0]
                else []
            )
            return (
                self._with_own_codes(question, columns, flagged)
                if question.own_answers
                else columns
            )
        shares = totals.weights
        table = Lookup(question.name, (), 0.0)
        is_ordinal = question.kind == "ordinal"
        ordinals = self.encoding.ordinals
        if question.kind == "category" or (is_ordinal and ordinals == "dummies"):
            groups = answer_groups(
                totals.households,
                ordered=is_ordinal,
                withheld=question.withheld,
                fewest=self.fewest,
            )
            names = [*question.answer_names(), POOLED]
            return _dummies(
                table, names, groups, shares, kind="answer", flagged=flagged, reference=reference
            )
        values = np.array([answer.value for answer in question.answers])
        if is_ordinal and ordinals != "values":
            values = scale_values(question, totals.households, self.fewest)
        if is_ordinal and ordinals == "percentiles":
            values = weighted.midranks(values, shares)
        fill = self._fill(values, shares)
        piece = replace(table, values=tuple(values.tolist()), blank=fill)
        flag = replace(table, values=(0.0,) * len(values), blank=1.0)
        return [
            _Column(question.name, "ordinal" if is_ordinal else "binary", piece),
            *_flag(flag, flagged),
        ]

    def _number(
        self, question: Question, stored: Floats, answered: Flags, flagged: bool, reference: bool
    ) -> list[_Column]:
        name = question.name
        values = stored[answered]
        weights = self.weights[answered]
        if not self.banded and self.encoding.numbers == "values":
            flag = Bands(name, (), (0.0,), 1.0)
            fill = self._fill_of_number(values, weights, self.totals[name])
            return [_Column(name, "number", Value(name, fill)), *_flag(flag, flagged)]
        edges = (
            band_edges(values, weights, self.fewest)
            if self.banded
            else _percentile_grid(values, weights)
        )
        table = Bands(name, edges, (), 0.0)
        band = table.band(values)
        shares = np.bincount(band, weights, len(edges) + 1).astype(float)
        if self.banded and self.encoding.ordinals == "dummies":
            names = band_names(edges, question.count)
            groups = np.arange(len(shares))
            return _dummies(
                table, names, groups, shares, kind="band", flagged=flagged, reference=reference
            )
        if self.banded:
            levels = np.bincount(band, weights * values) / shares
        else:
            levels = (np.cumsum(shares) - shares / 2) / shares.sum()
        piece = replace(table, values=tuple(levels.tolist()), blank=self._fill(levels, shares))
        return [_Column(name, "number", piece), *_flag(Bands(name, (), (0.0,), 1.0), flagged)]

    def _with_own_codes(
        self, question: Question, columns: list[_Column], flagged: bool
    ) -> list[_Column]:
        """The number's columns, and a dummy for each of its own codes that is common enough.

        In the number's columns a code stands at the mean, so a rare one takes the average effect.
        Only among bands that have a dummy each is a code with its own dummy in no band.
        """
        totals = self.totals[question.name]
        codes = list(question.own_answers)
        common = [c for c, n in zip(codes, totals.households[1:], strict=True) if n >= self.fewest]
        stored = self.survey.answers[question.name]
        amounts = ~np.isnan(question.values(stored))
        coded = []
        for column in columns:
            piece = column.piece
            assert not isinstance(piece, Lookup)
            mean = piece.blank if column.kind == "number" else 0.0
            if column.kind == "band" and amounts.any():
                mean = weighted.mean(piece.of(stored[amounts]), self.weights[amounts])
            values = [0.0 if column.kind == "band" and code in common else mean for code in codes]
            coded.append(
                replace(column, piece=replace(piece, codes=tuple(zip(codes, values, strict=True))))
            )
        for code in common:
            share = float(totals.weights[1 + codes.index(code)] / totals.weights.sum())
            ones = tuple((other, float(other == code)) for other in codes)
            piece = Bands(question.name, (), (0.0,), 0.0 if flagged else share, ones)
            coded.append(
                _Column(term_name(question.name, question.own_answers[code]), "code", piece)
            )
        return coded

    def _fill(self, values: Floats, weights: Floats) -> float:
        if self.encoding.blanks == "median":
            return anonymous_median(values, weights)
        used = values[weights > 0]
        return float(used[0]) if np.ptp(used) == 0 else weighted.mean(values, weights)

    def _fill_of_number(self, values: Floats, weights: Floats, totals: AnswerTotals) -> float:
        if totals.households[0] < limits.FEWEST_HOUSEHOLDS:
            return 0.0
        return totals.mean if self.survey.census else self._fill(values, weights)

    def _estimable(self, blank: Flags, totals: AnswerTotals) -> bool:
        """Whether enough households gave no answer for that to have an effect of its own."""
        if totals.blanks < self.fewest:
            return False
        if totals.blank_share >= 0.05:
            return True
        return (totals.blanks if self.survey.census else self.survey.distinct(blank)) >= 10


def term_name(question: str, answer: str) -> str:
    """The name of a column or a group, such as roof[Tile]. Our own words in it are translated."""
    return joined([question, "[", answer, "]"], "")


def _flag(piece: Piece, wanted: bool) -> list[_Column]:
    return [_Column(term_name(piece.question, NO_ANSWER), "blank", piece)] if wanted else []


def _dummies(
    table: Points,
    names: list[str],
    groups: Ints,
    weights: Floats,
    *,
    kind: FeatureKind,
    flagged: bool,
    reference: bool,
) -> list[_Column]:
    """A column for each group of answers, less the first if that is the `reference`.

    An answer in no group, and a blank without a flag, have each column's mean. They therefore take
    the question's average effect.
    """
    grouped = groups != AVERAGE
    leaders = np.unique(groups[grouped])  # the answer that names each group
    if reference and len(leaders) > 1:
        leaders = leaders[1:]
    columns = []
    for leader in leaders:
        share = float(weights[groups == leader].sum() / weights[grouped].sum())
        values = np.where(grouped, groups == leader, share)
        piece = replace(table, values=tuple(values.tolist()), blank=0.0 if flagged else share)
        columns.append(_Column(term_name(table.question, names[leader]), kind, piece))
    return [*columns, *_flag(replace(table, values=(0.0,) * len(weights), blank=1.0), flagged)]


def _percentile_grid(values: Floats, weights: Floats) -> tuple[float, ...]:
    """Edges between groups of about half a percent, rounded so as to be nobody's own value."""
    distinct, households = np.unique(values, return_counts=True)
    shares = np.arange(1, _GRID) / _GRID
    quantiles = np.searchsorted(distinct, weighted.quantile(values, weights, shares))
    heaps = quantiles[1:][np.diff(quantiles) == 0]
    gaps = (
        np.arange(1, len(distinct)) if len(distinct) <= _GRID else np.union1d(quantiles + 1, heaps)
    )
    gaps = gaps[(gaps > 0) & (gaps < len(distinct))]
    edges = sorted({float(f"{(distinct[i - 1] + distinct[i]) / 2:.6g}") for i in gaps})
    return without_thin_bands(edges, distinct, households)
