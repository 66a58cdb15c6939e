"""`povspec estimate`: a group's poverty rate as the weighted mean of its probabilities."""

import numpy as np
import pandas as pd

from povspec.errors import PovspecError
from povspec.files.frame import Source
from povspec.files.ledger import Ledger
from povspec.language.words import is_numeral
from povspec.scoring.group_sums import EVERYONE, GroupSums, sums_of
from povspec.scoring.intake import Intake
from povspec.survey.intervals import NORMAL, symmetric, wilson
from povspec.tables.database import Database
from povspec.tool.parts import ModelError
from povspec.workers import Progress


def estimate_rates(
    intake: Intake, source: Source, database: Database, census: bool, progress: Progress
) -> tuple[pd.DataFrame, Ledger]:
    """Each group's poverty rate in percent, with its 95% interval; and the ledger of the reading.

    The rate is sum(w p) / sum(w), for weights w and probabilities of being poor p. A `census` has
    no sampling error, but who is poor in it is still chance, with variance
    sum(w^2 p (1 - p)) / sum(w)^2. Model error comes from the tool, by the delta method.
    """
    error = intake.tool.model_error
    if error is None:
        raise PovspecError(
            f"{intake.tool.name} has no poverty line as target, so gives no probability"
        )
    total = None
    for sums in intake.map(sums_of, source, database):
        if sums is not None:
            total = sums if total is None else total + sums
            progress("Scoring", int(total.groups.loc[EVERYONE, "households"]), source.rows)
    if total is None or not total.groups.loc[EVERYONE, "w"] > 0:
        raise PovspecError(f"{source.file}: no household can be scored. `povspec score` says why")
    table = _rates(total, error, census)
    order = sorted(table.index, key=lambda key: (key != EVERYONE, key[0], _numbers_first(key[1])))
    table = table.loc[order].reset_index()
    table["group"] = [total.labels.get(key, key[1]) for key in order]
    return table, total.ledger


def _rates(sums: GroupSums, error: ModelError, census: bool) -> pd.DataFrame:
    """Each group's rate and interval.

    Sampling error has the group's own degrees of freedom, and model error is normal. Their margins
    add in squares, which keeps the coverage where a group has few clusters (Banerjee 1961).
    """
    groups = sums.groups
    weight = groups["w"].where(groups["w"] > 0)
    rate = (groups["y"] / weight).to_numpy()
    slopes = groups.filter(like="slope").div(weight, axis=0).to_numpy()
    corrected = (rate + slopes @ np.array(error.correction)).clip(0, 1)
    model_variance = np.einsum("ij,jk,ik->i", slopes, np.array(error.covariance), slopes)
    model_se = np.sqrt(model_variance.clip(0))
    if census:
        sampling_se = (np.sqrt(groups["chance"]) / weight).to_numpy()
        sampling_limits = symmetric(rate, NORMAL * sampling_se)
    else:
        means = sums.mean_probabilities()
        sampling_se = means.se
        sampling_limits = wilson(rate, means.sample.multiplier * sampling_se)
    limits = sampling_limits - symmetric(rate - corrected, NORMAL * model_se)
    shares = {
        "rate": rate,
        "low": limits.low.clip(0, rate),
        "high": limits.high.clip(rate, 1),
        "se": np.hypot(sampling_se, model_se),
        "sampling_se": sampling_se,
        "model_se": model_se,
        "bias": rate - corrected,
    }
    counts = groups[["households", "unscored"]].astype(int)
    return pd.concat([counts, 100 * pd.DataFrame(shares, groups.index)], axis=1)


def _numbers_first(group: str) -> tuple[float, bool, str, str]:
    """The order of groups: numbers, then words, then the blank."""
    return (float(group) if is_numeral(group) else np.inf), not group, group.casefold(), group
