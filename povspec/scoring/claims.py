"""What each household brings to a quota: its score, its group, its size and its lottery ticket."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from povspec.arrays import Flags, Floats
from povspec.language.words import is_numeral
from povspec.scoring.groups import NO_GROUP, Groups
from povspec.scoring.ids import as_compared
from povspec.scoring.intake import Intake
from povspec.tables.evaluation import Scope
from povspec.tool.gates.responses import Responses

LARGEST_HOUSEHOLD = 75  # above it lie 77, 88 and 99, which are codes for no answer


@dataclass(frozen=True, eq=False)
class Claims:
    """The claims of the households in one part of the data. Scores are rounded, so that they tie.

    A household that is unscored only for blanks has a range of scores. Any other unscored one has
    NaN at both ends.
    """

    least: Floats
    greatest: Floats  # at which it competes
    is_scored: Flags
    stopped: Flags  # whether it lacks the rest of an interview that stopped
    groups: Groups
    size: Floats  # the places that it needs: its members, or else 1. NaN if that is unknown
    keys: pa.Array  # what its ticket is drawn from

    @classmethod
    def of(cls, intake: Intake, scope: Scope, responses: Responses, score: Floats) -> "Claims":
        """The claims of a part's households, given the score of those that have one."""
        least, greatest = (
            rounded(np.where(responses.unscored, bound, score))
            for bound in intake.tool.score_bounds(responses)
        )
        by = intake.extras["--quota-by"]
        sizes = sizes_of(intake, scope)
        return cls(
            least=least,
            greatest=greatest,
            is_scored=~responses.unscored,
            stopped=responses.lacks_the_rest | responses.broke_off,
            groups=Groups.of(scope.evaluate(by[0])) if by else Groups.single(len(score)),
            size=np.ones(len(score)) if sizes is None else sizes,
            keys=_lottery_keys(intake, scope),
        )

    @property
    def competes(self) -> Flags:
        """Whether a quota can decide each household: it has a score, a group and a size."""
        return ~np.isnan(self.greatest) & (self.groups.index != NO_GROUP) & ~np.isnan(self.size)

    def tickets(self, rows: Flags, seed: int) -> NDArray[np.uint64]:
        """These households' tickets: the start of the SHA-256 of `SEED:ID`. The lowest wins."""
        keys = self.keys.filter(rows).to_pylist()
        drawn = (hashlib.sha256(f"{seed}:{key}".encode()).digest()[:8] for key in keys)
        return np.frombuffer(b"".join(drawn), ">u8").astype(np.uint64)


def rounded(score: Floats) -> Floats:
    """Scores without the noise of their additions. Adding zero turns -0.0 into 0.0."""
    return np.round(score, 10) + 0.0


def sizes_of(intake: Intake, scope: Scope) -> Floats | None:
    """Each household's members under `--size`; NaN for a blank or an impossible number."""
    if not intake.extras["--size"]:
        return None
    column = scope.evaluate(intake.extras["--size"][0])
    values = column.entries.values
    no_answer = np.isin(values, [float(code) for code in column.refusals if is_numeral(code)])
    is_possible = np.isin(values, np.arange(1, LARGEST_HOUSEHOLD + 1))
    return np.where(is_possible & ~no_answer & ~column.blank, values, np.nan)[column.entries.index]


def _lottery_keys(intake: Intake, scope: Scope) -> pa.Array:
    """What a lottery ticket is drawn from: the id, or without one the file and row."""
    ids = intake.ids(scope)
    origin = scope.frame.origin
    if ids is None:
        return pc.binary_join_element_wise(
            origin.files[0], pa.array(origin.rows).cast(pa.string()), ":"
        )
    return as_compared(ids)
