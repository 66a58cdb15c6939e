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
        """`z` has a row for each column and a last one for y, and is overwritten."""
        total = float(w.sum())
        share = w / total if total else w
        mean = z @ share
        z -= mean[:, None]
        z *= np.sqrt(share)
        return cls(total, mean, z @ z.T)

    @property
    def x_mean(self) -> Floats:
        return self.mean[:-1]

    @property
    def y_mean(self) -> float:
        return float(self.mean[-1])

    @property
    def xx(self) -> Floats:
        return self.covariance[:-1, :-1]

    @property
    def xy(self) -> Floats:
        return self.covariance[:-1, -1]

    @property
    def yy(self) -> float:
        return float(self.covariance[-1, -1])

    @property
    def sd(self) -> Floats:
        return np.asarray(np.sqrt(np.diag(self.xx).clip(min=0)))

    @property
    def correlation(self) -> Floats:
        sd = np.where(self.sd > 0, self.sd, np.inf)
        matrix: Floats = self.xx / np.outer(sd, sd)
        np.fill_diagonal(matrix, 1)
        return matrix

    def __add__(self, other: "Moments") -> "Moments":
        """Of two sets of households together (Chan, Golub and LeVeque)."""
        weight = self.weight + other.weight
        share, gap = other.weight / weight if weight else 0, other.mean - self.mean
        pooled = (1 - share) * self.covariance + share * other.covariance
        between = share * (1 - share) * np.outer(gap, gap)
        return Moments(weight, self.mean + share * gap, pooled + between)
