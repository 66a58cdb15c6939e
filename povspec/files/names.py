"""Finds the columns that a spec means, whatever their letter case."""

import re
from collections import defaultdict
from collections.abc import Iterable

from povspec.errors import AlreadyReported, PovspecError, some, unknown
from povspec.language.expressions import ROW_FUNCTIONS, Functions, parse
from povspec.language.tree import Call, Name, Text, Tree, rewrite
from povspec.language.words import fold


class Names:
    """The column names of a table, looked up without regard to case or spacing."""

    def __init__(self, names: Iterable[str], file: str = "", broken: Iterable[str] = ()) -> None:
        self.all = tuple(name for name in names if name)
        self.file = file
        self.broken = frozenset(broken)  # derived columns with a fault of their own
        self._folded = defaultdict(list)
        for name in self.all:
            self._folded[fold(name)].append(name)

    def plus(self, *names: str, broken: bool = False) -> "Names":
        """A copy with derived columns added, each hiding any column of the same name."""
        hidden = {fold(name) for name in names}
        kept = [name for name in self.all if fold(name) not in hidden]
        faulty = self.broken.union(names) if broken else self.broken
        return Names([*kept, *names], self.file, faulty)

    def __contains__(self, name: str) -> bool:
        return fold(name) in self._folded

    def resolve(self, name: str) -> str:
        """The file's spelling of a name. An unknown or ambiguous name is a fault."""
        matches = self._folded.get(fold(name))
        if not matches:
            raise unknown("column", name, self.all)
        if len(matches) > 1 and matches.count(name) != 1:
            places = [i + 1 for i, other in enumerate(self.all) if other in matches]
            raise PovspecError(
                f"{self.file}: the header repeats the name {name} (columns {some(places)}). "
                "Rename all but the one that you mean"
            )
        name = name if name in matches else matches[0]
        if name in self.broken:
            raise AlreadyReported
        return name

    def matching(self, pattern: str) -> list[str]:
        """The names that fit a pattern such as `s26_*`."""
        first, *middle, last = (re.escape(piece) for piece in fold(pattern).split("*"))
        # Atomic groups keep a pattern of many stars from backtracking without end.
        shape = first + "".join(f"(?>.*?{piece})" for piece in middle) + ".*" + last
        return [self.resolve(name) for name in self.all if re.fullmatch(shape, fold(name))]

    def expression(self, source: str, functions: Functions = ROW_FUNCTIONS) -> Tree:
        """Parse and bind. A text that is exactly a column's name needs no backticks."""
        if source in self:
            return Name(self.resolve(source))
        return self.bind(parse(source, functions))

    def bind(self, tree: Tree) -> Tree:
        """The expression with each name resolved, and each `one_of` given its columns."""
        faults: list[str] = []
        failed = False

        def spell(node: Tree) -> Tree:
            nonlocal failed
            try:
                return self._spell(node)
            except PovspecError as error:
                failed = True
                faults.extend(fault for fault in error.faults if fault not in faults)
                return node

        bound = rewrite(tree, spell)
        if failed:
            raise PovspecError(*faults)
        return bound

    def _spell(self, node: Tree) -> Tree:
        match node:
            case Name(name):
                return Name(self.resolve(name))
            case Call("one_of", (Text(prefix),)):
                family = self.matching(prefix + "*")
                if not family:
                    raise PovspecError(f'no column starts with "{prefix}"')
                return Call("one_of", (Text(prefix), *map(Name, family)))
        return node
