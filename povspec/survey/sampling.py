"""The `survey` block evaluated: checked weights, ids, strata and clusters."""

import math
from dataclasses import dataclass

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.disk.array import full
from povspec.errors import Faults, PovspecError
from povspec.files.column import Origin
from povspec.language.document import Document
from povspec.language.tree import Tree, text
from povspec.survey.ids import unique_ids
from povspec.tables import keys
from povspec.tables.outline import Outline
from povspec.tables.whole import Whole


@dataclass(frozen=True, eq=False)
class Sampling:
    weight: Floats  # as `count` says, and rescaled: only their ratios mean anything
    size: Floats | None
    id: Ints | None
    stratum: Ints
    cluster: Ints | None


def sampling_of(document: Document, outline: Outline, whole: Whole, faults: Faults) -> Sampling:
    trees, rows = outline.sampling, len(whole)
    weight, size, ids, cluster = full(rows, 1), None, None, None
    stratum: Ints = full(rows, 0, np.int8)
    counts_people = document.spec.survey.count == "people"
    with faults.at(document.where("survey", "weight")):
        if trees["weight"]:
            weight = rescaled(_weights(whole, trees["weight"][0], "weight"))
    with faults.at(document.where("survey", "size")):
        if counts_people and not document.spec.survey.size:
            raise PovspecError("count: people needs size, the number of members")
        if trees["size"] and counts_people:
            size = _weights(whole, trees["size"][0], "size")
            weight = rescaled(weight * size)
        elif trees["size"]:
            size = whole.numbers(trees["size"][0])
    with faults.at(document.where("survey", "id")):
        if trees["id"]:
            ids = unique_ids(whole, trees["id"][0])
    with faults.at(document.where("survey", "strata")):
        if trees["strata"]:
            stratum = _ranks(whole, trees["strata"])
    with faults.at(document.where("survey", "cluster")):
        if trees["cluster"]:
            cluster = keys.combined([stratum, _ranks(whole, trees["cluster"])])
    return Sampling(weight, size, ids, stratum, cluster)


def rescaled(weights: Floats) -> Floats:
    """The same weights with the largest near 1, so that their sums and squares stay in range.

    The factor is a power of four. That changes no binary digit of a weight, or of its square root.
    """
    _, exponent = math.frexp(np.max(weights))
    return np.ldexp(weights, -2 * (exponent // 2))


def checked_weights(values: Floats, origin: Origin, tree: Tree, noun: str) -> Floats:
    for fault, rows in (("missing", np.isnan(values)), ("negative", values < 0)):
        if rows.any():
            raise PovspecError(
                f"{origin.cite(rows)}: the {noun} {text(tree)} is {fault}. "
                "Mend it, or leave those rows out with where"
            )
    return values


def _weights(whole: Whole, tree: Tree, noun: str) -> Floats:
    values = checked_weights(whole.numbers(tree), whole.origin, tree, noun)
    if not values.any():
        raise PovspecError(f"the {noun} {text(tree)} is zero for every household")
    return values


def _ranks(whole: Whole, trees: tuple[Tree, ...]) -> Ints:
    parts = [own.spread(keys.identities([own.column])) for own in map(whole.digest, trees)]
    for tree, part in zip(trees, parts, strict=True):
        if (part < 0).any():
            raise PovspecError(f"{whole.origin.cite(part < 0)}: {text(tree)} is missing")
    return keys.combined(parts)
