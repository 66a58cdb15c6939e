"""The rule that fills a quota: in each group, the scores below a cut and lottery winners at it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from povspec.arrays import Flags, Floats
from povspec.scoring.claims import Claims


@dataclass(frozen=True)
class Margin:
    """Where one group's places ran out. Places count households, or people under `--size`.

    Households are taken whole, poorest first, until the next does not fit. None is passed over for
    a smaller one that is better off.
    """

    name: str
    places: int
    filled: int
    cut: float  # the highest score that is selected: -inf for none, NaN for a share of nobody
    last_ticket: int  # at the cut, the highest ticket that wins
    next_score: float  # that of the first household to be turned away; inf for none
    tied: int  # households at the cut
    winners: int  # among those

    @property
    def unfilled(self) -> int:
        """The places that are left over."""
        return self.places - self.filled

    @property
    def takes_everyone(self) -> bool:
        """Whether the group had room for all who competed."""
        return self.filled > 0 and self.next_score == np.inf


@dataclass(frozen=True)
class Quota:
    """Each group's margin, by its code. Without groups there is one, whose code is empty."""

    margins: Mapping[str, Margin]
    seed: int
    # Under a share, the margins if every household with a blank were counted, and so added places.
    widest: Mapping[str, Margin] | None = None

    def decide(self, claims: Claims) -> tuple[Flags, Flags]:
        """Which households are selected, and which are turned away. Any other is undecided.

        A household with blanks is selected if its greatest score is, and is turned away if not even
        its least would be.
        """
        competes = claims.competes
        if not competes.any():
            return competes, competes
        is_within, _ = self._against(self.margins, claims, claims.greatest)
        selected = competes & is_within
        could_be_within, might_fit = self._against(
            self.widest or self.margins, claims, claims.least
        )
        is_beyond = claims.is_scored | ~(could_be_within | might_fit)
        return selected, competes & ~selected & is_beyond

    def _against(
        self, by_code: Mapping[str, Margin], claims: Claims, score: Floats
    ) -> tuple[Flags, Flags]:
        """Which scores are within their margin, and which might take places that were left over."""
        margins = [by_code[code] for code in claims.groups.codes]
        cut, next_score, unfilled, takes_everyone = np.array(
            [(m.cut, m.next_score, m.unfilled, m.takes_everyone) for m in margins]
        )[claims.groups.index].T
        is_within = (score < cut) | (takes_everyone == 1)
        tied = claims.competes & (score == cut)
        last_tickets = np.array([margin.last_ticket for margin in margins], np.uint64)
        is_within[tied] |= (
            claims.tickets(tied, self.seed) <= last_tickets[claims.groups.index[tied]]
        )
        # Places that were too few for the next household might do for a smaller one ahead of it.
        return is_within, (claims.size <= unfilled) & (score <= next_score)
