"""Gathers every message that is passed to `say`, and writes gettext catalogues of them.

`make translations` runs this module, to bring our own catalogues up to date with the code.
"""

import io
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from babel.messages.extract import extract
from babel.messages.pofile import normalize

import povspec
from povspec.errors import PovspecError
from povspec.output import write_new
from povspec.report.writers.templating import LATEX_MARKS
from povspec.resources import resource_dir
from povspec.translation import CODE, catalogues_of, read_catalogue, standard_code

_NOTES = """\
# The messages of povspec's cards, forms, calculators, sheets and reasons.
# Keep each name in braces, such as {number}, exactly as it is.
"""
_MODEL_TRANSLATED = "# These are model-translated. Have a speaker check them before field use.\n"
_HEADER = "Language: {}\nMIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\n"


@cache
def messages() -> dict[str, str]:
    """Every message, with the first file that says it."""
    found: dict[str, str] = {}
    for path, method in _sources():
        source = path.read_bytes()
        options = {"silent": "false", **(LATEX_MARKS if ".tex" in path.suffixes else {})}
        if b"say(" in source:
            for _, text, *_ in extract(method, io.BytesIO(source), {"say": None}, options=options):
                found.setdefault(str(text), path.name)
    return found


def _sources() -> Iterator[tuple[Path, str]]:
    for path in sorted(Path(povspec.__file__).parent.rglob("*.py")):
        yield path, "python"
    for path in sorted(resource_dir("templates").glob("*.j2")):
        yield path, "jinja2.ext:babel_extract"


def catalogue_text(code: str, translations: Mapping[str, str], notes: str = _NOTES) -> str:
    """A .po file with every message, and whichever translations are known."""
    entries = [_entry("", _HEADER.format(code.replace("-", "_")))]
    for text, file in messages().items():
        entries.append(f"#: {file}\n{_entry(text, translations.get(text, ''))}")
    return notes + "\n".join(entries)


def _entry(text: str, translation: str) -> str:
    return f"msgid {normalize(text, width=96)}\nmsgstr {normalize(translation, width=96)}\n"


def start_catalogue(code: str, path: Path | None = None) -> Path:
    """Write a new catalogue for a user. It starts from any that the language has already."""
    if not re.fullmatch(CODE, code):
        raise PovspecError(f'"{code}" is not the code of a language, such as sw or pt-MZ')
    code = standard_code(code)
    path = path or Path(f"{code}.po")
    if path.suffix.lower() != ".po" or standard_code(path.stem) != code:
        raise PovspecError(f"{path}: a catalogue is named for its language, as {code}.po")
    known: dict[str, str] = {}
    for catalogue in catalogues_of(code):
        known |= {text: found for text, found in read_catalogue(catalogue).items() if found}
    write_new(path, catalogue_text(code, known))
    return path


def update_own_catalogues() -> None:
    """Add new messages to the catalogues that povspec ships, and drop those no longer said."""
    for path in resource_dir("translations").glob("*.po"):
        text = catalogue_text(path.stem, read_catalogue(path), _NOTES + _MODEL_TRANSLATED)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    update_own_catalogues()
