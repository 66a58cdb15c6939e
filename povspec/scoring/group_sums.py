"""What `povspec estimate` needs of each part of the data. The sums add, so the data streams."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from povspec.arrays import Floats, Ints
from povspec.errors import PovspecError
from povspec.files.ledger import Ledger
from povspec.language.tree import Tree, name_of
from povspec.questions.answers import NO_ANSWER
from povspec.scoring.intake import Intake
from povspec.survey import variance
from povspec.survey.sampling import checked_weights
from povspec.tables.evaluation import Scope
from povspec.tables.identifiers import blank_entries, entry_identifiers
from povspec.tool.gates.responses import Responses

EVERYONE = ("", "all")
_GROUP = ["by", "group"]
# The power of the weights in each column. It is 1 in the slopes.
_POWERS = variance.TERMS | {"unscored": 0, "drawn": 0, "chance": 2}
_WEIGHTLESS = -10_000  # the exponent of a weight of zero: below that of any other


@dataclass(frozen=True)
class GroupSums:
    """Sums over some households, in pandas tables.

    Each group's weights are held in a unit of its own, the power of two next above the largest.
    So their squares neither overflow nor vanish, whatever their scale.
    """

    groups: Any  # by group: counts, weights, and the slopes that carry model error
    units: Any  # by group, stratum and cluster; without clusters, variance.TERMS by stratum
    exponent: Any  # by group: of its unit of weight
    labels: dict[tuple[str, str], str]
    ledger: Ledger

    def __add__(self, other: "GroupSums") -> "GroupSums":
        exponent = pd.concat([self.exponent, other.exponent], axis=1).max(axis=1)
        groups, units = self._rescaled_to(exponent)
        more_groups, more_units = other._rescaled_to(exponent)
        return GroupSums(
            groups=groups.add(more_groups, fill_value=0),
            units=units.add(more_units, fill_value=0),
            exponent=exponent,
            labels=other.labels | self.labels,
            ledger=self.ledger + other.ledger,
        )

    def _rescaled_to(self, exponent: Any) -> tuple[Any, Any]:
        """Both tables in these units of weight."""
        shifts = self.exponent - exponent.reindex(self.exponent.index)
        if not shifts.any():
            return self.groups, self.units

        def rescaled(table: Any) -> Any:
            shift = shifts.reindex(_groups_of(table)).to_numpy(int)
            return np.ldexp(table, np.outer(shift, [_POWERS.get(name, 1) for name in table]))

        return rescaled(self.groups), rescaled(self.units)

    def mean_probabilities(self) -> variance.GroupMeans:
        """Each group's weighted mean probability and sampling error, in the order of `groups`."""
        terms = self.units
        if "cluster" in terms.index.names:
            terms = _terms(terms).groupby([*_GROUP, "stratum"]).sum()
        sizes = terms.loc[EVERYONE, "drawn"].reindex(terms.index.get_level_values("stratum"))
        return variance.group_means(
            sums=terms[list(variance.TERMS)].to_numpy(),
            group=self.groups.index.get_indexer(_groups_of(terms)),
            size=sizes.to_numpy(),
            groups=len(self.groups),
        )


def _groups_of(table: Any) -> Any:
    return table.index.droplevel(table.index.names[len(_GROUP) :])


def _terms(clusters: Any) -> Any:
    """`drawn` counts every cluster, even one with no scored household."""
    terms = variance.cluster_terms(*clusters[["households", "w", "y"]].to_numpy().T)
    return pd.DataFrame(terms, clusters.index, list(variance.TERMS)).assign(drawn=1.0)


def sums_of(intake: Intake, scope: Scope, responses: Responses) -> GroupSums | None:
    """The sums of one part of the data; None if it has no rows.

    With weight w and probability p, `y` sums w p and `chance` sums w^2 p (1 - p). The slopes sum
    w p (1 - p) times the tool's basis: the derivatives of `y` that the delta method needs.
    """
    tool = intake.tool
    size = len(scope.frame)
    if not size:
        return None
    results = tool.apply(responses.answers, size)
    p = results["probability"]
    slopes = tool.basis(responses.answers, results["score"]) * (p * (1 - p))[:, None]
    mantissa, exponent = _weights(intake, scope, responses)
    design = {"stratum": _design_key(scope, intake.extras["strata"])}
    if intake.extras["cluster"]:
        design["cluster"] = _design_key(scope, intake.extras["cluster"])
    groupings, labels = _groupings(intake, scope)

    groups, units, exponents = {}, {}, {}
    for name, codes in groupings.items():
        member = pd.Categorical(codes)
        largest = pd.Series(exponent).groupby(member.codes).max().to_numpy()
        w = np.ldexp(mantissa, exponent - largest[member.codes])
        rows = pd.DataFrame(slopes * w[:, None]).add_prefix("slope")
        rows = rows.assign(households=1.0, unscored=responses.unscored.astype(float), w=w, y=w * p)
        rows = rows.assign(chance=w**2 * p * (1 - p))
        groups[name] = rows.groupby(member.codes).sum().set_axis(member.categories)
        exponents[name] = pd.Series(largest, member.categories)
        clusters = rows[["households", "w", "y"]] if "cluster" in design else _terms(rows)
        units[name] = clusters.groupby([codes, *design.values()]).sum()
    return GroupSums(
        groups=pd.concat(groups, names=_GROUP),
        units=pd.concat(units, names=[*_GROUP, *design]),
        exponent=pd.concat(exponents, names=_GROUP),
        labels=labels,
        ledger=scope.frame.ledger + scope.ledger,
    )


def _weights(intake: Intake, scope: Scope, responses: Responses) -> tuple[Floats, Ints]:
    """Weight times size, as a mantissa and a power of two. Unscored households weigh nothing."""
    mantissa = np.where(responses.unscored, 0.0, 1.0)
    exponent = np.zeros(len(scope.frame), int)
    for key in ("weight", "size"):
        for tree in intake.extras[key]:
            factor = checked_weights(scope.numbers(tree), scope.frame.origin, tree, key)
            fraction, power = np.frexp(factor)
            mantissa = mantissa * fraction
            exponent = exponent + power
    return mantissa, np.where(mantissa > 0, exponent, _WEIGHTLESS)


def _groupings(intake: Intake, scope: Scope) -> tuple[dict[str, Any], dict[tuple[str, str], str]]:
    """Each household's group in each grouping, empty for a blank; and each group's label."""
    groupings = {EVERYONE[0]: np.full(len(scope.frame), EVERYONE[1])}
    labels = {}
    for tree in intake.extras["by"]:
        column = scope.evaluate(tree)
        name = name_of(tree)
        spellings = entry_identifiers(column).fill_null("").to_pylist()
        groups = np.where(column.blank, "", spellings)
        groupings[name] = groups[column.entries.index]
        for group, code in zip(groups, column.entries.codes, strict=True):
            labels[name, group] = column.labels.get(code, str(group)) if group else NO_ANSWER
    return groupings, labels


def _design_key(scope: Scope, trees: tuple[Tree, ...]) -> NDArray[np.str_]:
    """Each household's stratum or cluster, as its codes joined into one text."""
    key = np.full(len(scope.frame), "")
    for tree in trees:
        column = scope.evaluate(tree)
        blank = blank_entries(column)[column.entries.index]
        if blank.any():
            raise PovspecError(f"{scope.frame.origin.cite(blank)}: {name_of(tree)} is missing")
        codes = np.array([repr(code) for code in entry_identifiers(column).to_pylist()])
        key = np.strings.add(key, codes[column.entries.index])
    return key
