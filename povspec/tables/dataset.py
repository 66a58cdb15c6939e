"""A spec's `data` as one Source: its files, then its joins, then its `where`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from povspec.errors import Faults, PovspecError, located
from povspec.files.frame import Frame, Part, Source, renamed
from povspec.files.names import Names
from povspec.files.opening import FindReader, open_files
from povspec.files.reading import read_all
from povspec.language.document import Document
from povspec.language.expressions import SUMMARY_FUNCTIONS
from povspec.language.spec import File, Join
from povspec.language.tree import Tree, text
from povspec.language.words import fold
from povspec.language.yaml_text import Place
from povspec.tables import keys
from povspec.tables.evaluation import Scope, inputs_of
from povspec.tables.joins import Link, joined
from povspec.tables.summaries import check_summary


def open_data(
    document: Document,
    find: FindReader,
    given: Source | None = None,
    *,
    words: frozenset[str] = frozenset(),
    strict: bool = True,
) -> Source:
    """`given` stands in for the main file. `words` adds likely column names to the spec's."""
    opener = _Opener(document, find, words | document.words(), strict)
    return opener.open(document.spec.data, ("data",), given)


class _Opener:
    def __init__(
        self, document: Document, find: FindReader, words: frozenset[str], strict: bool
    ) -> None:
        self.document, self.find, self.words, self.strict = document, find, words, strict

    def open(self, options: File, place: Place, given: Source | None = None) -> Source:
        with located(self.document.where(*place)):
            folded = frozenset(map(fold, self.words))
            source = given or open_files(options, self.document.folder, folded, self.find)
        source = _respelled(source, self.words)
        faults, household = Faults(), tuple[Tree, ...]()
        for i, join in enumerate(options.join):
            with faults.at():
                link = self._link(source, join, (*place, "join", i))
                source = self._joined(source, link)
                household = link.left if join.path == options.path else household
        faults.stop()
        if options.where is None:
            return source
        with located(where := self.document.where(*place, "where")):
            test = source.names.expression(options.where)

        def parts(wanted: Sequence[str]) -> Iterator[Part]:
            needed = list(dict.fromkeys([*wanted, *inputs_of([test, *household], {})]))
            return (partial(_kept, part, test, where, household) for part in source.parts(needed))

        return replace(source, parts=parts, rows=None)

    def _link(self, source: Source, join: Join, place: Place) -> Link:
        other, faults = self.open(join, place), Faults()
        left, right, summaries = [], [], {}
        places = {name: self.document.where(*place, "columns", name) for name in join.columns}
        for mine, theirs in join.key.items():
            with faults.at(f"{self.document.where(*place, 'key')}: in {source.file}"):
                left.append(source.names.expression(mine))
            with faults.at(f"{self.document.where(*place, 'key')}: in {other.file}"):
                right.append(other.names.expression(theirs))
        for name, summary in join.columns.items():
            with faults.at(places[name]):
                if name in source.names:
                    raise PovspecError(f"{source.file} has a column {name}. Pick another name")
                summaries[name] = other.names.expression(summary, SUMMARY_FUNCTIONS)
                check_summary(summaries[name])
        faults.stop()
        places[""] = self.document.where(*place)
        return Link(other, tuple(left), tuple(right), summaries, places)

    def _joined(self, source: Source, link: Link) -> Source:
        def parts(wanted: Sequence[str]) -> Iterator[Part]:
            own = [name for name in wanted if name in source.names]
            frame = read_all(source, list(dict.fromkeys([*own, *inputs_of([*link.left], {})])))
            yield partial(replace, joined(frame, link, wanted, self.strict))

        added = [name for name in link.names if name not in source.names]
        return replace(
            source,
            names=Names([*source.names.all, *added], source.file),
            parts=parts,
            paths=(*source.paths, *link.source.paths),
            notes=(*source.notes, *link.source.notes),
        )


def _respelled(source: Source, words: frozenset[str]) -> Source:
    """Results use the spec's spelling of a name, whatever letter case the file has."""
    spellings = {fold(word): word for word in sorted(words)}
    times = Counter(map(fold, source.names.all))
    own = {
        spellings[fold(name)]: name
        for name in source.names.all
        if name not in words and fold(name) in spellings and times[fold(name)] == 1
    }
    if not own:
        return source

    def parts(wanted: Sequence[str]) -> Iterator[Part]:
        names = {name: own.get(name, name) for name in wanted}
        return (partial(renamed, part, names) for part in source.parts(list(names.values())))

    theirs = {name: word for word, name in own.items()}
    names = Names([theirs.get(name, name) for name in source.names.all], source.file)
    return replace(source, names=names, parts=parts)


def _kept(part: Part, test: Tree, place: str, household: tuple[Tree, ...]) -> Frame:
    """`household` is the key of a roster that is joined to itself."""
    frame = part()
    with located(place):
        verdict = Scope(frame).test(test)
    file = frame.origin.files[0]
    counts = {
        f"rows of {file} left out by where: {text(test)}": int((verdict == 0).sum()),
        f"rows of {file} left out as {text(test)} meets a blank": int(np.isnan(verdict).sum()),
    }
    if household:
        key = keys.combined([keys.identities([Scope(frame).evaluate(tree)]) for tree in household])
        lost = len(np.setdiff1d(key, key[verdict == 1]))
        counts[f"whole households of {file} lost, as none of their rows passes where"] = lost
    return frame.take(np.flatnonzero(np.nan_to_num(verdict))).noting(counts)
