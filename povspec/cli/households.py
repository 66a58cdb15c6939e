"""The options and notes that are shared by the commands that read households for a tool."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

import povspec
from povspec.exhibits import Note

Tool = Annotated[Path, typer.Argument(help="A saved tool, from tools/.")]
Data = Annotated[str | None, typer.Argument(help="A file, or a folder or pattern of parts.")]
Spec = Annotated[Path | None, typer.Option(help="Read the households through this spec's data.")]
Out = Annotated[Path, typer.Option("--out", "-o", help="The file; its suffix picks the format.")]
Reading = Annotated[
    str | None, typer.Option(help="As under a spec's data.", rich_help_panel="Reading")
]
Rename = Annotated[
    list[str] | None,
    typer.Option(help="A column's two names, as FILE_NAME=TOOL_NAME.", rich_help_panel="Reading"),
]
Accept = Annotated[list[str] | None, typer.Option(help="Go on, though this column looks miscoded.")]
Labels = Annotated[
    list[str] | None,
    typer.Option(help="This column holds labels that look like codes.", rich_help_panel="Reading"),
]
Codes = Annotated[
    list[str] | None,
    typer.Option(help="This column holds codes that look like labels.", rich_help_panel="Reading"),
]


def _new_names(pairs: list[str] | None) -> dict[str, str]:
    names = {}
    for pair in pairs or ():
        old, _, new = (name.strip() for name in pair.partition("="))
        if not (old and new):
            raise povspec.PovspecError(f'write --rename "FILE_NAME=TOOL_NAME", not "{pair}"')
        names[old] = new
    return names


def data_options(
    path: str | None, missing: str | None, rename: list[str] | None, **options: object
) -> Any:
    """The data's path with the options for reading it, as a spec's `data` has them."""
    options |= {"missing": missing.split(",") if missing else None, "rename": _new_names(rename)}
    if path is None and any(options.values()):
        raise povspec.PovspecError("with --spec, give sheet, encoding and the like under its data")
    if not path:
        return path
    return {"path": path, **options}


def ledger_notes(entries: Mapping[Any, int]) -> list[Note]:
    """A sentence for each entry of a ledger."""
    sentences = [f"{what}: {rows:,}." for what, rows in entries.items()]
    return [Note(sentence[0].upper() + sentence[1:]) for sentence in sentences]


def finding_notes(repeated_ids: object, summary: list[str]) -> list[Note]:
    """What was found of the file's ids and answers."""
    notes = [Note(sentence) for sentence in summary]
    if repeated_ids:
        notes.insert(0, Note(f"{repeated_ids}. Each row counts as a household.", "warning"))
    return notes
