"""Lays a report out: puts its exhibits in order, and gives each a number and a file name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from povspec.exhibits import Chart, Exhibit, Part, Table
from povspec.plugin.report import Page, Placed


def lay_out(title: str, subtitle: str, parts: Sequence[Part], models: Sequence[str] = ()) -> Page:
    numbers: Counter[str] = Counter()
    taken: set[str] = set()

    def place(exhibit: Exhibit, depth: int, within: str) -> Placed:
        kind = type(exhibit).__name__.lower()
        numbers[kind] += 1
        number, slug = numbers[kind], ""
        if isinstance(exhibit, Part | Table | Chart):
            slug = stem = slug_of(f"{within} {exhibit.title}")
            while slug in taken:
                numbers[stem] += 1
                slug = f"{stem}-{numbers[stem] + 1}"
            taken.add(slug)
        inside = exhibit.exhibits if isinstance(exhibit, Part) else ()
        prefix = slug[:24] if depth else ""
        placed = tuple(place(own, depth + 1, prefix) for own in inside)
        return Placed(exhibit, kind, slug, number, depth, placed)

    return Page(title, subtitle, tuple(place(part, 0, "") for part in parts), models)


def slug_of(title: str) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:60].strip("-") or "exhibit"
