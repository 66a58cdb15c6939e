"""The spec's `survey` block, checked: weights, sizes, ids, strata and clusters."""

import math
from dataclasses import dataclass

import numpy as np

from povspec.arrays import Floats
from povspec.errors import Faults, PovspecError
from povspec.files.origin import Origin
from povspec.language.document import Document
from povspec.language.tree import Tree, text
from povspec.tables.evaluation import Scope
from povspec.tables.keys import Keys
from povspec.tables.outline import Outline
from povspec.tables.table_scope import TableScope


@dataclass
class Sampling:
    """A survey's weights, sizes and keys. One that is undeclared or faulty is None."""

    weight: Tree | None = None
    size: Tree | None = None
    counts_people: bool = False
    largest_weight: float = 1.0
    id: Keys | None = None
    strata: Keys | None = None
    cluster: Keys | None = None  # its numbers may repeat across strata

    @property
    def trees(self) -> list[Tree]:
        """What `weights` and `sizes` read."""
        return [tree for tree in (self.weight, self.size) if tree]

    def weights(self, scope: Scope) -> Floats:
        """Sampling weights, times size under `count: people`. Only their ratios mean anything.

        They are rescaled so that their sums and squares stay in range. The factor is a power of
        four, which changes no binary digit of a weight or of its square root.
        """
        weights = scope.numbers(self.weight) if self.weight else np.ones(len(scope.frame))
        _, exponent = math.frexp(self.largest_weight)
        root = math.ldexp(1, -(exponent // 2))  # the factor itself could overflow
        weights = weights * root * root
        return weights * scope.numbers(self.size) if self.size and self.counts_people else weights

    def sizes(self, scope: Scope) -> Floats | None:
        """Each household's number of members."""
        return scope.numbers(self.size) if self.size else None


def sampling_of(
    document: Document, outline: Outline, table_scope: TableScope, faults: Faults
) -> Sampling:
    """Checks each key of the block on every row, and adds what is wrong to `faults`."""
    trees = outline.sampling
    sampling = Sampling(counts_people=document.spec.survey.count == "people")
    with faults.collect(document.where("survey", "weight")):
        for tree in trees["weight"]:
            sampling.largest_weight = _largest_weight(table_scope, tree, "weight")
            sampling.weight = tree
    with faults.collect(document.where("survey", "size")):
        if sampling.counts_people and not document.spec.survey.size:
            raise PovspecError("count: people needs size, the number of members")
        for tree in trees["size"]:
            if sampling.counts_people:
                _largest_weight(table_scope, tree, "size")  # to refuse a missing or negative size
            else:
                table_scope.profile(tree).numbers()  # stray text is a fault
            sampling.size = tree
    with faults.collect(document.where("survey", "id")):
        sampling.id = _unique(_keys(table_scope, trees["id"]))
    with faults.collect(document.where("survey", "strata")):
        sampling.strata = _keys(table_scope, trees["strata"])
    with faults.collect(document.where("survey", "cluster")):
        sampling.cluster = _keys(table_scope, trees["cluster"])
    return sampling


def checked_weights(values: Floats, origin: Origin, tree: Tree, noun: str) -> Floats:
    """The values, unless one is missing or negative."""
    for fault, rows in (("missing", np.isnan(values)), ("negative", values < 0)):
        if rows.any():
            raise PovspecError(
                f"{origin.cite(rows)}: the {noun} {text(tree)} is {fault}. "
                "Mend it, or leave those rows out with where"
            )
    return values


def _largest_weight(table_scope: TableScope, tree: Tree, noun: str) -> float:
    largest = 0.0
    for scope in table_scope.scopes(tree):
        values = checked_weights(scope.evaluate(tree).numbers(), scope.frame.origin, tree, noun)
        largest = max(largest, values.max())
        scope.numbers(tree)  # which refuses a code such as 999999
    if not largest:
        raise PovspecError(f"the {noun} {text(tree)} is zero for every household")
    return float(largest)


def _keys(table_scope: TableScope, trees: tuple[Tree, ...]) -> Keys | None:
    if not trees:
        return None
    keys = Keys.of(table_scope, trees)
    keys.refuse_blanks()
    return keys


def _unique(ids: Keys | None) -> Keys | None:
    repeated = ids.repeated(ids.fields) if ids else None
    if ids and repeated:
        raise PovspecError(
            f"{ids.table.cite(repeated)}: the id {text(ids.trees[0])} repeats "
            f"({ids.examples(f'rowid IN ({repeated})')[0]}). "
            "The data needs one row a household; summarise a roster under join"
        )
    return ids
