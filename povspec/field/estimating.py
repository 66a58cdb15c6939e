"""`povspec estimate`: a group's poverty rate as the weighted mean of its probabilities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from povspec.errors import PovspecError
from povspec.field.intake import Intake
from povspec.language.tree import name_of
from povspec.language.words import is_numeral
from povspec.survey.evaluation import Scope
from povspec.survey.frame import Ledger, Source
from povspec.survey.question import NO_ANSWER
from povspec.survey.sampling import checked_weights
from povspec.survey.workers import Tell
from povspec.tool.responses import Responses

EVERYONE = ("", "all")
_GROUP = ["by", "group"]


@dataclass(frozen=True)
class _Sums:
    """Sums over some households. They add, so the data streams. Both tables are pandas frames."""

    groups: Any  # by group: counts, weights, and the slopes that carry model error
    units: Any  # by group, stratum and cluster; without clusters, squares by stratum
    labels: dict[tuple[str, str], str]
    ledger: Ledger

    def __add__(self, other: "_Sums") -> "_Sums":
        groups, units = (
            self.groups.add(other.groups, fill_value=0),
            self.units.add(other.units, fill_value=0),
        )
        return _Sums(groups, units, other.labels | self.labels, self.ledger + other.ledger)


def estimate_rates(
    intake: Intake, source: Source, census: bool, tell: Tell
) -> tuple[pd.DataFrame, Ledger]:
    """In percent. A `census` has no sampling error, but who is poor in it is still chance."""
    error = intake.tool.model_error
    if error is None:
        raise PovspecError(
            f"{intake.tool.name} has no poverty line as target, so gives no probability"
        )
    total = None
    for sums in intake.map(_sums, source):
        if sums is not None:
            total = sums if total is None else total + sums
            tell("Scoring", int(total.groups.loc[EVERYONE, "households"]), source.rows)
    if total is None or not total.groups.loc[EVERYONE, "w"] > 0:
        raise PovspecError(f"{source.file}: no household can be scored. `povspec score` says why")
    groups = total.groups
    weight = groups["w"].where(groups["w"] > 0)
    rate, slopes = groups["wp"] / weight, groups.filter(like="slope").div(weight, axis=0).to_numpy()
    corrected = (rate + slopes @ np.array(error.correction)).clip(0, 1)
    model = np.einsum("ij,jk,ik->i", slopes, np.array(error.covariance), slopes).clip(0)
    sampling, degrees = _sampling_variance(total.units, rate, bool(intake.extras["cluster"]))
    sampling = (groups["chance"] if census else sampling) / weight**2
    se = np.sqrt(sampling + model)
    margin = (1.96 if census else stdtrit(degrees, 0.975)) * se
    percents = {
        "rate": rate,
        "low": (corrected - margin).clip(0, rate), "high": (corrected + margin).clip(rate, 1),
        "se": se, "sampling_se": np.sqrt(sampling), "model_se": np.sqrt(model),
        "bias": rate - corrected,
    }  # fmt: skip
    counts = groups[["households", "unscored"]].astype(int)
    table = counts.join(100 * pd.DataFrame(percents))
    order = sorted(table.index, key=lambda key: (key != EVERYONE, key[0], _natural(key[1])))
    table = table.loc[order].reset_index()
    table["group"] = [total.labels.get(key, key[1]) for key in order]
    return table, total.ledger


def _natural(code: str) -> tuple[float, str]:
    return (float(code) if is_numeral(code) else np.inf), code


def _sampling_variance(units: Any, rate: Any, clustered: bool) -> tuple[Any, int]:
    """Of each group's weighted total of p - rate, as Design.covariance has it, and its degrees."""
    if clustered:
        units = _with_squares(units).groupby([*_GROUP, "stratum"]).sum()
    clusters = units.loc[EVERYONE, "n"]
    n = clusters.reindex(units.index.get_level_values("stratum")).to_numpy()
    r = rate.reindex(units.index.droplevel("stratum")).to_numpy()
    squares = units["wp_wp"] - 2 * r * units["w_wp"] + r**2 * units["w_w"]
    centred = (squares - (units["wp"] - r * units["w"]) ** 2 / n) * n / np.maximum(n - 1, 1)
    variance = centred.where(n > 1, squares).groupby(_GROUP).sum().clip(lower=0)
    return variance, max(int(clusters.sum()) - len(clusters), 1)


def _with_squares(units: pd.DataFrame) -> pd.DataFrame:
    w, wp = units["w"], units["wp"]
    return units.assign(n=1.0, w_w=w * w, w_wp=w * wp, wp_wp=wp * wp)


def _sums(intake: Intake, scope: Scope, responses: Responses) -> _Sums | None:
    tool, extras, size = intake.tool, intake.extras, len(scope.frame)
    if not size:
        return None
    found, w = tool.apply(responses.answers, size), 1.0 * ~responses.unscored
    for key in ("weight", "size"):
        for tree in extras[key]:
            w = w * checked_weights(scope.numbers(tree), scope.frame.origin, tree, key)
    p = found["probability"]
    slopes = tool.basis(responses.answers, found["score"]) * (w * p * (1 - p))[:, None]
    rows = pd.DataFrame({f"slope{at:03}": own for at, own in enumerate(slopes.T)}).assign(
        households=1.0, unscored=1.0 * responses.unscored, w=w, wp=w * p, chance=w**2 * p * (1 - p)
    )
    design = {"stratum": _design_key(scope, extras["strata"])}
    units = rows[["w", "wp"]] if extras["cluster"] else _with_squares(rows[["w", "wp"]])
    if extras["cluster"]:
        design["cluster"] = _design_key(scope, extras["cluster"])
    groupings, labels = {EVERYONE[0]: np.full(size, EVERYONE[1])}, {}
    for tree in extras["by"]:
        column, name = scope.evaluate(tree), name_of(tree)
        codes = np.where(column.blank, NO_ANSWER, column.entries.codes)
        groupings[name] = codes[column.entries.index]
        for code, spelling in zip(codes, column.entries.spellings, strict=True):
            labels[name, code] = column.labels.get(
                code, code if is_numeral(code) or code == NO_ANSWER else spelling
            )
    by_group = {name: rows.groupby(own).sum() for name, own in groupings.items()}
    by_unit = {
        name: units.groupby([own, *design.values()]).sum() for name, own in groupings.items()
    }
    return _Sums(
        pd.concat(by_group, names=_GROUP),
        pd.concat(by_unit, names=[*_GROUP, *design]),
        labels,
        scope.frame.ledger + scope.ledger,
    )


def _design_key(scope: Scope, trees: Any) -> Any:
    key = np.full(len(scope.frame), "")
    for tree in trees:
        column = scope.evaluate(tree)
        if (blank := column.is_blank()).any():
            raise PovspecError(f"{scope.frame.origin.cite(blank)}: {name_of(tree)} is missing")
        key = np.strings.add(
            key, np.array([f"{code}\t" for code in column.entries.codes])[column.entries.index]
        )
    return key
