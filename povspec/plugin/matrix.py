"""An encoded survey: all that a method sees. It holds training households only."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from povspec import limits
from povspec.arrays import Floats, Ints, Rows, row_blocks
from povspec.errors import PovspecError
from povspec.plugin.column_moments import encoded, moments_by_group
from povspec.plugin.moments import Moments
from povspec.plugin.regressors import Regressors
from povspec.plugin.sparse_columns import Columns, SparseColumns, sparse_columns
from povspec.questions.question import Question
from povspec.survey import everyone
from povspec.survey.block_variance import BlockCovariance, block_covariance
from povspec.survey.design import Design
from povspec.survey.survey import Survey
from povspec.tool.pieces import Piece, product

Total = TypeVar("Total")
FeatureKind = Literal[
    "number", "binary", "ordinal", "answer", "band", "code", "blank", "interaction"
]


@dataclass(frozen=True)
class Feature:
    """One column of the matrix."""

    name: str
    indicator: str  # what is selected or left out whole
    kind: FeatureKind
    question: Question  # for an interaction, the first
    pieces: tuple[Piece, ...]
    given: float = 0.0  # its coefficient in a typed formula

    @property
    def sign(self) -> int:
        """The declared direction, for a column that has one."""
        return self.question.sign if self.kind in ("number", "binary", "ordinal") else 0


@dataclass(frozen=True, eq=False)
class Matrix:
    """The training households' encoded answers, weights and target.

    Of a census, the arrays hold a sample. `moments`, `moments_by_fold`, `total` and `covariance`
    use every household.
    """

    survey: Survey
    features: tuple[Feature, ...]
    w: Floats  # weights with a mean of one
    y: Floats | None = None  # what the method learns
    poor: Floats | None = None  # 1 or 0; NaN, where unknown, only if the method learns nothing
    welfare: Floats | None = None  # logged, and over the line where the target is one
    line: float = 0.0  # the poverty line on the scale of `welfare`
    constant: float = 0.0  # the constant of a typed formula
    seed: int = 1
    # Gives the same weights and targets for another part of the survey's census.
    on_part: Callable[[Survey], "Matrix"] | None = None
    _cache: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.w)

    @property
    def x(self) -> Floats:
        """Households by features, with no constant column and no blanks."""
        if "x" not in self._cache:
            if len(self) * len(self.features) > limits.MATRIX_CELLS:
                raise too_large(len(self), len(self.features))
            self._cache["x"] = self._build(slice(None))
        return np.asarray(self._cache["x"])

    def cells(self, rows: Rows, columns: Sequence[int]) -> Floats:
        """`x[rows][:, columns]`, without building the rest of `x`."""
        pieces = tuple(self.features[column].pieces for column in columns)
        return encoded(pieces, self.survey.answers, rows, len(self.w[rows]))[:-1].T

    def regressors(self, rows: slice = slice(None), *, scales: Floats | None = None) -> Regressors:
        """A constant and then the columns, with the dummies of many-answer questions kept sparse.

        With `scales`, the columns are (x - `centres`) / scales.
        """
        households = len(self.w[rows])
        if rows == slice(None) and households * len(self.features) > limits.MATRIX_CELLS:
            raise too_large(households, len(self.features))
        sparse = self._sparse
        columns = np.delete(np.arange(len(self.features)), sparse.positions if sparse else [])
        dense = np.ones((1 + len(columns), households))
        for row, column in zip(dense[1:], columns, strict=True):
            row[:] = product(self.features[column].pieces, self.survey.answers, rows)
        if scales is not None:
            dense[1:] -= self.centres[columns, None]
            dense[1:] /= scales[columns, None]
        if not sparse:
            return Regressors(dense.T)
        cells = sparse.cells[rows]
        if scales is not None:
            cells = cells.multiply(1 / scales[sparse.positions]).tocsr()
        return Regressors(dense.T, SparseColumns(1 + sparse.positions, cells))

    @property
    def centres(self) -> Floats:
        """Each column's weighted mean; but 0 for a sparse one, whose zeros must stay zeros."""
        centres = self.moments().x_mean.copy()
        if self._sparse:
            centres[self._sparse.positions] = 0
        return centres

    @cached_property
    def _sparse(self) -> SparseColumns | None:
        return sparse_columns(self._pieces, self.survey.answers)

    @property
    def target(self) -> Floats:
        """`y`, for a method that declares that it learns something."""
        if self.y is None:
            raise PovspecError("this method needs a target, and declares that it learns nothing")
        return self.y

    @property
    def names(self) -> list[str]:
        """The name of each column, such as `roof[Tile]`."""
        return [feature.name for feature in self.features]

    @property
    def design(self) -> Design:
        """The strata and clusters of these households."""
        return self.survey.design

    @cached_property
    def rng(self) -> np.random.Generator:
        """A random generator that starts from the spec's seed."""
        return np.random.default_rng(self.seed)

    @cached_property
    def columns(self) -> dict[str, list[int]]:
        """The columns of each indicator."""
        positions: dict[str, list[int]] = {}
        for column, feature in enumerate(self.features):
            positions.setdefault(feature.indicator, []).append(column)
        return positions

    def columns_of(self, indicators: Iterable[str]) -> list[int]:
        """The positions of these indicators' columns, in the order of the indicators."""
        return [column for name in indicators for column in self.columns.get(name, ())]

    def by_household(self, work: Callable[[Floats, slice], Floats]) -> Floats:
        """`work(x[rows], rows)` for all the rows, without ever holding the whole of `x`."""
        blocks = row_blocks(len(self), len(self.features) + 1)
        built = self._cache.get("x")
        return np.concatenate(
            [work(self._build(rows) if built is None else built[rows], rows) for rows in blocks]
        )

    def total(self, work: Callable[["Matrix"], Total]) -> Total:
        """`work(m)` over every household, for a result that adds up with `+`."""
        return everyone.total(self.survey, lambda part: work(self._for_part(part)))

    def covariance(self, scores: Callable[["Matrix"], Floats]) -> Floats:
        """The design covariance of the totals of the estimating equations' terms.

        `scores(part)` returns one row for each household, already multiplied by `part.w`.
        """
        width = len(self.features) + 1
        return everyone.covariance(self.survey, lambda part: scores(self._for_part(part)), width)

    def block_covariance(self, x: Floats, factor: Floats) -> BlockCovariance:
        """`covariance` for the scores `x * factor[:, None]`, if only its diagonal blocks matter.

        It takes the households in memory, so it is not for a method that streams.
        """
        return block_covariance(self.design, x, factor)

    def _for_part(self, part: Survey) -> "Matrix":
        if part is self.survey:
            return self
        assert self.on_part is not None
        return replace(self.on_part(part), features=self.features)

    @property
    def _pieces(self) -> Columns:
        return tuple(feature.pieces for feature in self.features)

    def _build(self, rows: Rows) -> Floats:
        return encoded(self._pieces, self.survey.answers, rows, len(self.w[rows]))[:-1].T

    def moments(self) -> Moments:
        """The weighted means and covariances of the columns and `y`."""
        if "moments" not in self._cache:
            self._cache["moments"] = self.moments_by_fold(1)[0]
        moments: Moments = self._cache["moments"]
        return moments

    def moments_by_fold(self, count: int) -> list[Moments]:
        """The moments within each of `folds(count)`. A fold without households has no weight."""
        # Many of a spec's models have the same columns, weights and target, and share the pass.
        target = None if self.y is None else hash(self.y.tobytes())
        key = (self._pieces, count, self.seed, hash(self.w.tobytes()), target)
        if key not in self.survey.worked_out:
            self.survey.worked_out[key] = self.total(lambda part: part._moments_by_fold(count))
        return [deepcopy(moments) for moments in self.survey.worked_out[key]]  # a method may edit

    def _moments_by_fold(self, count: int) -> NDArray[Any]:
        """As an array, so that the parts of a census add fold by fold."""
        fold = self.folds(count) if count > 1 else None
        by_fold = moments_by_group(self._pieces, self.survey.answers, self.w, self.y, fold, count)
        return np.array(by_fold, object)

    def only(self, indicators: Iterable[str]) -> "Matrix":
        """The matrix with only these indicators, whose columns stay in their order."""
        return self.keeping(sorted(self.columns_of(indicators)))

    def keeping(self, columns: Sequence[int]) -> "Matrix":
        """The matrix with only the columns at these positions, in the order given."""
        if list(columns) == list(range(len(self.features))):
            return self
        kept = replace(self, features=tuple(self.features[column] for column in columns))
        if "x" in self._cache:
            kept._cache["x"] = self.x.T[list(columns)].T
        if "moments" in self._cache:
            whole = self.moments()
            with_target = [*columns, len(self.features)]
            covariance = whole.covariance[np.ix_(with_target, with_target)]
            kept._cache["moments"] = Moments(whole.weight, whole.mean[with_target], covariance)
        return kept

    def take(self, rows: Rows) -> "Matrix":
        """The matrix of some households, with their weights rescaled to a mean of one."""
        return replace(
            self,
            survey=self.survey.domain(rows),
            w=self.w[rows] / self.w[rows].mean(),
            y=None if self.y is None else self.y[rows],
            poor=None if self.poor is None else self.poor[rows],
            welfare=None if self.welfare is None else self.welfare[rows],
        )

    def towards(self, y: Floats) -> "Matrix":
        """With `y` as the target, on the households that have it."""
        survey = replace(self.survey, census=None) if self.survey.census else self.survey
        retargeted = replace(self, survey=survey, y=y)
        return retargeted.take(~np.isnan(y)) if np.isnan(y).any() else retargeted

    def folds(self, count: int) -> Ints:
        """Folds of whole clusters among these households, for tuning."""
        if self.survey.draws is not None:
            return (self.survey.draws % np.uint64(count)).astype(np.intp)
        return self.design.take(slice(None)).folds(count, np.random.default_rng([self.seed, count]))

    def household_weight(self) -> float:
        """What one household's evidence is worth in `w`, however rows are repeated or weighted."""
        survey = self.survey
        if survey.census:
            return len(self) / survey.households
        if self.y is None and self.poor is None:  # welfare then gives only the direction
            survey = replace(survey, welfare=None)
        return len(self) / max(survey.distinct(), 100)


def too_large(rows: int, columns: int) -> PovspecError:
    """The error for a matrix with more cells than may be held in memory."""
    sample = min(200_000, limits.MATRIX_CELLS // columns)
    sample = sample // 1000 * 1000 or sample
    return PovspecError(
        f"this needs all {rows:,} households by {columns:,} columns in memory, past the limit of "
        f"{limits.MATRIX_CELLS:,} cells. Fit on a sample, with validate: {{sample: {sample}}}"
    )
