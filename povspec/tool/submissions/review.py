"""How each submission was reviewed: Central's review state, or Kobo's validation status."""

from dataclasses import dataclass, replace

import numpy as np

from povspec.arrays import Flags
from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.files.frame import Frame
from povspec.files.names import Names
from povspec.language import words
from povspec.tool.gates.reasons import Cause
from povspec.tool.gates.responses import Responses
from povspec.tool.submissions import naming
from povspec.tool.submissions.headers import columns_named, is_from_central

KOBO_COLUMN = "_validation_status"
REVIEW_COLUMN = "povspec_review"  # stands for either server's, in a table of several files
_REJECTED = ("rejected", "not approved")
_DOUBTED = ("hasissues", "on hold")
_IN_ORDER = ("approved", "edited", "received", *words.BLANKS)


def review_column(names: Names) -> str | None:
    """The column in which a server gives each submission's review, if the file has one."""
    for name in (REVIEW_COLUMN, KOBO_COLUMN):
        if name in names:
            return names.resolve(name)
    is_export = is_from_central(names) or columns_named(naming.FORM_MARK, names)
    return names.resolve("ReviewState") if is_export and "ReviewState" in names else None


@dataclass(frozen=True, eq=False)
class Review:
    """Which submissions were rejected, and which are marked as in doubt."""

    rejected: Flags
    doubted: Flags

    @classmethod
    def of(cls, column: Column) -> "Review":
        """A state that we do not know is a fault, since it may be a rejection."""
        entries = column.entries
        # Beside choice names, Kobo writes "Not Approved" as validation_status_not_approved.
        states = np.array(
            [code.removeprefix("validation_status_").replace("_", " ") for code in entries.codes]
        )
        is_unknown = ~np.isin(states, [*_REJECTED, *_DOUBTED, *_IN_ORDER])[entries.index]
        if is_unknown.any():
            cell = entries.spellings[entries.index[is_unknown][0]]
            raise PovspecError(
                f'{column.origin.cite(is_unknown)}, column {column.name}: "{cell}" is no review '
                "state of Central or Kobo. Write approved or rejected, or leave it blank"
            )
        rejected, doubted = (np.isin(states, each)[entries.index] for each in (_REJECTED, _DOUBTED))
        return cls(rejected, doubted)

    def standing(self, frame: Frame) -> Frame:
        """The rows that were not rejected. Only they are checked for miscoding and repeats."""
        return frame.take(np.flatnonzero(~self.rejected))

    def applied_to(self, responses: Responses) -> Responses:
        """With rejected submissions unscored and undecided, and a remark on those in doubt."""
        said = responses.said.without(self.rejected)
        said.add(self.rejected, Cause("rejected"))
        said.add(self.doubted, Cause("doubted"))
        return replace(
            responses,
            said=said,
            unscored=responses.unscored | self.rejected,
            only_blanks=responses.only_blanks & ~self.rejected,
        )
