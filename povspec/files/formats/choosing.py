"""Which of a file's tables is meant: a workbook's sheet, or a data frame in an R file."""

from collections.abc import Iterable, Mapping, Sequence

from povspec.errors import PovspecError, some, unknown
from povspec.files.frame import Request
from povspec.language.words import fold


def candidates(tables: Sequence[str], request: Request, kind: str) -> list[str]:
    """The tables that the spec's `sheet` allows. `kind` is what the format calls a table."""
    wanted = request.options.sheet
    if wanted is None:
        return list(tables)
    matches = [wanted] if wanted in tables else [t for t in tables if fold(t) == fold(wanted)]
    if matches:
        return matches
    raise PovspecError(f"{request.path.name}: {unknown(kind, wanted, tables)}")


def choose(headers: Mapping[str, Iterable[str]], request: Request, kind: str) -> str:
    """The one table whose header holds clearly the most of the spec's names."""
    known = {name: len(request.words & set(map(fold, header))) for name, header in headers.items()}
    best = [name for name in headers if 3 * known[name] >= 2 * max(known.values())]
    if len(best) > 1:
        raise PovspecError(
            f"{request.path.name}: any of the {kind}s {some(best, 8)} could be meant. "
            f"Name one under data, as sheet: {best[0]}"
        )
    return best[0]
