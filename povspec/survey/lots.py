"""The seeded lots that pick a census's sample, without sorting or holding its rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from povspec import limits
from povspec.arrays import Ints
from povspec.survey.census import Hashes, scrambled
from povspec.survey.design import Design
from povspec.survey.sampling import Sampling
from povspec.tables.keys import Keys
from povspec.tables.table import Table

_FEWEST_SAMPLED_CLUSTERS = 500  # with fewer, households are drawn from every cluster instead


@dataclass(frozen=True, eq=False)
class Lots:
    """Random numbers for households and clusters; the lowest make the census's sample.

    Each lot is a seeded hash of a key, so with an id or clusters, row order plays no part.
    """

    table: Table
    sampling: Sampling
    seed: int

    def households(self, span: slice) -> Hashes:
        """A lot for each of these rows."""
        if self.sampling.id:
            return scrambled(self.sampling.id.hashes(span), self.seed)
        return scrambled(np.arange(span.start, span.stop, dtype=np.uint64), self.seed)

    def clusters(self, span: slice) -> Hashes:
        """For each of these rows, the lot that its whole cluster shares."""
        if not self.sampling.cluster:
            return self.households(span)
        within = scrambled(self.sampling.cluster.hashes(span), self.seed)
        return scrambled(within + self._stratum_hashes(span), self.seed)

    def strata(self, span: slice) -> Ints:
        """For each of these rows, its stratum's number."""
        if not self.sampling.strata:
            return np.zeros(span.stop - span.start, np.intp)
        return np.searchsorted(self._strata[0], self._stratum_hashes(span))

    @property
    def stratum_sizes(self) -> Ints:
        """The number of clusters in each stratum."""
        return self._strata[1]

    @property
    def share(self) -> float:
        """The sampling fraction: of the clusters, or else of the households."""
        return min(limits.CENSUS_SAMPLE / self.table.rows, 1.0)

    @property
    def draws_whole_clusters(self) -> bool:
        """Whether the sample takes whole clusters. With too few, it takes households from all."""
        has_enough = self.share * self.stratum_sizes.sum() >= _FEWEST_SAMPLED_CLUSTERS
        return bool(has_enough or not self.sampling.cluster)

    def sample(self) -> tuple[Ints, Hashes, Design]:
        """The sample's row numbers by cluster, their clusters' lots, and their design."""
        last_winner = np.uint64(min(int(self.share * 2**64), 2**64 - 1))
        parts = []
        for span in self.table.spans:
            household = self.households(span)
            cluster = self.clusters(span) if self.sampling.cluster else household
            wins = (cluster if self.draws_whole_clusters else household) <= last_winner
            rows = span.start + np.flatnonzero(wins)
            parts.append((rows, household[wins], cluster[wins], self.strata(span)[wins]))
        rows, household, cluster, stratum = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort([household, cluster])
        return rows[order], cluster[order], Design.of(stratum[order], cluster[order])

    def _stratum_hashes(self, span: slice) -> Hashes:
        strata = self.sampling.strata
        return strata.hashes(span) if strata else np.zeros(span.stop - span.start, np.uint64)

    @cached_property
    def _strata(self) -> tuple[Hashes, Ints]:
        """The strata's hashes in ascending order, and their numbers of clusters."""
        strata, cluster = self.sampling.strata, self.sampling.cluster
        if strata:
            source = _hashed(strata, "stratum")
        else:
            source = f"(SELECT 0::UBIGINT AS stratum FROM {self.table.name})"
        if cluster:
            clusters = _hashed(cluster, "cluster")
            source = f"(SELECT DISTINCT * FROM {source} POSITIONAL JOIN {clusters})"
        sizes = self.table.database.fetch(
            f"SELECT stratum, count(*) AS clusters FROM {source} GROUP BY stratum ORDER BY stratum"
        )
        return sizes["stratum"].to_numpy(), sizes["clusters"].to_numpy()


def _hashed(keys: Keys, name: str) -> str:
    return f"(SELECT {keys.hash} AS {name} FROM {keys.name})"
