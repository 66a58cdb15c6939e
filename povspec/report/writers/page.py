"""Lays a report out: puts its exhibits in order, and gives each a number and a file name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from povspec.exhibits import Chart, Exhibit, Part, ReportLink, Table
from povspec.plugin.report import Page, Placed
from povspec.report.terms import terms_in


def lay_out(
    title: str,
    subtitle: str,
    parts: Sequence[Part],
    models: Sequence[str] = (),
    links: Sequence[ReportLink] = (),
) -> Page:
    """The report as a page. Each kind of exhibit is numbered from 1, and no slug is used twice.

    `models` are the models' names, in the order that sets their colours. `links` lead from
    the page's header to other reports.
    """
    numbers: Counter[str] = Counter()
    taken: set[str] = set()

    def place(exhibit: Exhibit, depth: int, within: str, is_brief: bool) -> Placed:
        kind = type(exhibit).__name__.lower()
        numbers[kind] += 1
        number = numbers[kind]
        slug = f"{kind}_{number}"  # no title gives an underscore
        if isinstance(exhibit, Part | Table | Chart):
            slug = stem = slug_of(f"{within} {exhibit.title}")
            while slug in taken:
                numbers[stem] += 1
                slug = f"{stem}-{numbers[stem] + 1}"
            taken.add(slug)
        children = exhibit.exhibits if isinstance(exhibit, Part) else ()
        prefix = slug[:24] if depth and not is_brief else ""  # whose fold names no subject
        placed = tuple(place(child, depth + 1, prefix, is_brief) for child in children)
        terms = terms_in(exhibit.columns) if isinstance(exhibit, Table) else {}
        return Placed(exhibit, kind, slug, number, depth, placed, terms)

    placed = tuple(place(part, 0, "", part.is_brief) for part in parts)
    return Page(title, subtitle, placed, models, links=links)


def slug_of(title: str) -> str:
    """A title as a file name or anchor: up to 60 lower-case letters, digits and hyphens."""
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:60].strip("-") or "exhibit"
