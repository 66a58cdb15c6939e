"""The `survey` block evaluated: checked weights, ids, strata and clusters."""

from dataclasses import dataclass

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.errors import Faults, PovspecError, some
from povspec.language.document import Document
from povspec.language.tree import Tree, text
from povspec.survey import keys
from povspec.survey.evaluation import Scope
from povspec.survey.outline import Outline


@dataclass(frozen=True, eq=False)
class Sampling:
    weight: Floats  # as `count` says
    size: Floats | None
    id: Ints | None
    stratum: Ints
    cluster: Ints | None


def sampling_of(document: Document, outline: Outline, scope: Scope, faults: Faults) -> Sampling:
    trees, rows = outline.sampling, len(scope.frame)
    weight, size, ids, cluster = np.ones(rows), None, None, None
    stratum: Ints = np.zeros(rows, np.int8)
    counts_people = document.spec.survey.count == "people"
    with faults.at(document.where("survey", "weight")):
        if trees["weight"]:
            weight = checked_weights(scope, trees["weight"][0], "weight")
    with faults.at(document.where("survey", "size")):
        if counts_people and not document.spec.survey.size:
            raise PovspecError("count: people needs size, the number of members")
        if trees["size"] and counts_people:
            size = checked_weights(scope, trees["size"][0], "size")
            weight = weight * size
        elif trees["size"]:
            size = scope.numbers(trees["size"][0])
    with faults.at(document.where("survey", "id")):
        if trees["id"]:
            ids = _unique_ids(scope, trees["id"][0])
    with faults.at(document.where("survey", "strata")):
        if trees["strata"]:
            stratum = _ranks(scope, trees["strata"])
    with faults.at(document.where("survey", "cluster")):
        if trees["cluster"]:
            cluster = keys.combined([stratum, _ranks(scope, trees["cluster"])])
    return Sampling(weight, size, ids, stratum, cluster)


def checked_weights(scope: Scope, tree: Tree, noun: str) -> Floats:
    values, origin = scope.numbers(tree), scope.frame.origin
    for fault, rows in (("missing", np.isnan(values)), ("negative", values < 0)):
        if rows.any():
            raise PovspecError(
                f"{origin.cite(rows)}: the {noun} {text(tree)} is {fault}. "
                "Mend it, or leave those rows out with where"
            )
    if scope.strict and not values.any():
        raise PovspecError(f"the {noun} {text(tree)} is zero for every household")
    return values


def _ranks(scope: Scope, trees: tuple[Tree, ...]) -> Ints:
    parts = [keys.identities([scope.evaluate(tree)]) for tree in trees]
    for tree, part in zip(trees, parts, strict=True):
        if (part < 0).any():
            raise PovspecError(f"{scope.frame.origin.cite(part < 0)}: {text(tree)} is missing")
    return keys.combined(parts)


def _unique_ids(scope: Scope, tree: Tree) -> Ints:
    ids = _ranks(scope, (tree,))
    if ids.max() + 1 < len(ids):
        repeated = (np.bincount(ids) > 1)[ids]
        examples = dict.fromkeys(scope.evaluate(tree).texts().filter(repeated).to_pylist())
        raise PovspecError(
            f"{scope.frame.origin.cite(repeated)}: the id {text(tree)} repeats ({some(examples)}). "
            "The data needs one row a household; summarise a roster under join"
        )
    return ids
