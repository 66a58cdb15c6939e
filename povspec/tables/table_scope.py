"""Expressions on a whole table, which for a census is a Scope on each of its frames."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from povspec.files.column import Column
from povspec.files.frame import Frame
from povspec.files.ledger import Ledger
from povspec.language.tree import Name, Tree
from povspec.tables.evaluation import Scope, inputs_of
from povspec.tables.profiles import profile_of
from povspec.tables.table import Table


class TableScope:
    """A table's columns and those derived from them. The keywords are those of `Scope`."""

    def __init__(
        self,
        table: Table,
        derive: Mapping[str, Tree] | None = None,
        *,
        strict: bool = True,
        declared: Callable[[Column], Column] = lambda column: column,
    ) -> None:
        self.table, self.database = table, table.database
        self.derive = derive or {}
        self.strict, self.declared = strict, declared
        self._ledgers = [Ledger() for _ in table.spans]

    @property
    def ledger(self) -> Ledger:
        """What the expressions so far have met, such as divisions by zero."""
        return sum(self._ledgers, Counter())

    def scopes(self, *trees: Tree) -> Iterator[Scope]:
        """A scope for each frame, with the columns that these trees read."""
        if not self.table.is_census:
            return iter([self._whole])
        frames = self.table.frames(inputs_of(trees, self.derive))
        return map(self._scope, frames, self._ledgers)

    @cached_property
    def _whole(self) -> Scope:
        """A survey has one scope, which keeps the columns that it has worked out."""
        return self._scope(self.table.frame(), self._ledgers[0])

    @cached_property
    def sample_scope(self) -> Scope:
        """A scope that knows each column's type, though of a census it has only the first row."""
        if not self.table.is_census:
            return self._whole
        return self.scope_of(self.table.take(np.arange(1)))

    def _scope(self, frame: Frame, ledger: Ledger) -> Scope:
        scope = self.scope_of(frame)
        scope.ledger = ledger
        return scope

    def scope_of(self, frame: Frame) -> Scope:
        """A scope on some of the table's rows, whose ledger is not counted again."""
        scope = Scope(frame, self.derive, strict=self.strict, declared=self.declared)
        scope.is_partial = self.table.is_census
        return scope

    def profile(self, tree: Tree) -> Column:
        """A column with every distinct value of the tree, and how many rows hold each."""
        if not self.table.is_census:
            return self._whole.evaluate(tree)
        if isinstance(tree, Name) and tree.name not in self.derive:
            return self.declared(self.table.profile(tree.name))
        return profile_of(scope.evaluate(tree) for scope in self.scopes(tree))

    def stored(self, tree: Tree) -> Table:
        """A new table whose one column, `value`, is the tree's."""

        def frame_of(scope: Scope) -> Frame:
            origin = scope.frame.origin
            return Frame({"value": replace(scope.evaluate(tree), origin=origin)}, origin)

        return Table.of(self.database, map(frame_of, self.scopes(tree)))
