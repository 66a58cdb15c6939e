"""Weighted means and covariances that add up over blocks of households."""

from dataclasses import dataclass

import numpy as np

from povspec.arrays import Floats


@dataclass(frozen=True, eq=False)
class Moments:
    """Weighted means, and covariances that divide by the total weight."""

    weight: float
    mean: Floats  # of the columns, then of y
    covariance: Floats

    @classmethod
    def of(cls, z: Floats, w: Floats) -> "Moments":
        """The moments of `z` under weights `w`.

        `z` has a row for each column and a last one for the target. It is overwritten.
        """
        total = float(w.sum())
        share = w / total if total else w
        mean = z @ share
        z -= mean[:, None]
        z *= np.sqrt(share)
        return cls(total, mean, z @ z.T)

    @property
    def x_mean(self) -> Floats:
        """The weighted mean of each column."""
        return self.mean[:-1]

    @property
    def y_mean(self) -> float:
        """The weighted mean of the target."""
        return float(self.mean[-1])

    @property
    def xx(self) -> Floats:
        """The covariance matrix of the columns."""
        return self.covariance[:-1, :-1]

    @property
    def xy(self) -> Floats:
        """The covariance of each column with the target."""
        return self.covariance[:-1, -1]

    @property
    def yy(self) -> float:
        """The variance of the target."""
        return float(self.covariance[-1, -1])

    @property
    def sd(self) -> Floats:
        """The standard deviation of each column."""
        return np.asarray(np.sqrt(np.diag(self.xx).clip(min=0)))

    @property
    def correlation(self) -> Floats:
        """The correlation matrix of the columns. A constant has 0 with every other column."""
        sd = np.where(self.sd > 0, self.sd, np.inf)
        matrix: Floats = self.xx / np.outer(sd, sd)
        np.fill_diagonal(matrix, 1)
        return matrix

    def __add__(self, other: "Moments") -> "Moments":
        """The moments of two sets of households together (Chan, Golub and LeVeque, 1979)."""
        weight = self.weight + other.weight
        share = other.weight / weight if weight else 0
        gap = other.mean - self.mean
        within = (1 - share) * self.covariance + share * other.covariance
        between = share * (1 - share) * np.outer(gap, gap)
        return Moments(weight, self.mean + share * gap, within + between)
