"""The formats that a run asks for, and the files that they give."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

from povspec.api.inputs import Columns, listed
from povspec.errors import PovspecError
from povspec.plugin.records import Format
from povspec.plugin.registry import Registry
from povspec.plugin.report import Report

DEFAULT_FORMATS = "html,latex,json"


def formats_of(names: Columns, registry: Registry) -> list[Format]:
    """The formats of these names, and json, which is always written."""
    distinct = dict.fromkeys(name.lower() for name in [*listed(names), "json"])
    return [registry.get(Format, name) for name in distinct]


def rendered(report: Report, formats: Sequence[Format]) -> dict[str, bytes]:
    """The report's files in these formats, by their paths within the output folder."""
    files: dict[str, bytes] = {}
    writers: dict[str, str] = {}
    for report_format in formats:
        name = report_format.name
        for path, body in report_format.write(report).items():
            _check_path(name, path)
            if path in files:
                raise PovspecError(f"the formats {writers[path]} and {name} both write {path}")
            files[path] = body.encode() if isinstance(body, str) else body
            writers[path] = name
    return files


def _check_path(format_name: str, path: str) -> None:
    parsed = PureWindowsPath(path)  # which knows both kinds of slash, and drives
    if parsed.anchor or ".." in parsed.parts or parsed.parts[:1] in ((), ("tools",)):
        raise PovspecError(
            f"the format {format_name} writes {path}. Its files must lie within the output "
            "folder, and outside tools/"
        )
