"""Reads a spec's file, and merges it over the spec that it `extends`."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from povspec import limits
from povspec.errors import PovspecError, located
from povspec.language import yaml_text
from povspec.language.encoding import encoding_of
from povspec.language.spec import as_indicators
from povspec.language.yaml_text import Place

Lines = Mapping[Place, str]  # the file and line of each key, such as "peru.yaml:14"


def read_spec(path: Path) -> tuple[Any, Lines]:
    """A spec's file as plain lists and mappings, with the place of each key."""
    try:
        with path.open("rb") as file:
            raw = file.read(limits.SPEC_BYTES + 1)
        if len(raw) > limits.SPEC_BYTES:
            raise PovspecError(f"{path}: past the limit of {limits.SPEC_BYTES:,} bytes for a spec")
        text = raw.decode(encoding_of(raw))
    except OSError as error:
        raise PovspecError(f"{path}: cannot read the spec ({error.strerror})") from None
    except UnicodeError:
        raise PovspecError(f"{path}: not a text file, so not a YAML spec") from None
    given, lines = yaml_text.load(text, str(path))
    return given, {place: f"{path}:{line}" for place, line in lines.items()}


def with_base(
    given: Any, lines: Lines, path: Path | None, *, moves_paths: bool, depth: int = 0
) -> tuple[dict[str, Any], Lines]:
    """The spec merged over the one that it extends, if any.

    Args:
        given: The spec, as read.
        lines: The place of each of its keys.
        path: Its file, if it has one.
        moves_paths: Whether the base's data lies beside the base, and not in a `--data-dir`.
        depth: How many specs extend this one.
    """
    if not isinstance(given, dict):
        raise PovspecError(f"{path or 'spec'}: a spec is a mapping with the keys data and models")
    name = _get(given, "extends")
    if not isinstance(name, str):
        return given, lines
    with located(lines.get(("extends",), "")):
        if depth == limits.SPEC_BASES:
            raise PovspecError(f"specs extend each other in a circle, or past {depth} levels")
        relative = Path(name.replace("\\", "/")).expanduser()
        base_path = (path.parent if path else Path()) / relative
        base, base_lines = read_spec(base_path)
    base, base_lines = with_base(
        base, base_lines, base_path, moves_paths=moves_paths, depth=depth + 1
    )
    if moves_paths and relative.parent != Path():
        base = _moved(base, lambda text: _from_folder(relative.parent, text))
    if isinstance(_get(given, "indicators"), dict) and _get(base, "indicators") is not None:
        merged = _merged_indicators(_get(base, "indicators"), _get(given, "indicators"))
        base, given = _merged(base, {"indicators": None}), _merged(given, {"indicators": None})
        given["indicators"] = merged
    return _merged(base, given), {**base_lines, **lines}


def _get(mapping: Mapping[Any, Any], key: str) -> Any:
    """A key's value, whatever its letter case."""
    return next((value for name, value in mapping.items() if str(name).lower() == key), None)


def _merged(base: Mapping[Any, Any], changes: Mapping[Any, Any]) -> dict[Any, Any]:
    """Mappings merge key by key. Anything else replaces, and `null` removes the base's key."""
    merged = dict(base)
    spellings = {str(key).lower(): key for key in base}
    for key, value in changes.items():
        known = spellings.get(str(key).lower())
        if known is None:
            merged[key] = value
        elif key == "recode" and isinstance(value, dict) and isinstance(base[known], dict):
            merged[known] = base[known] | value  # in which null means no answer
        elif isinstance(value, dict) and isinstance(base[known], dict):
            merged[known] = _merged(base[known], value)
        elif value is None:
            merged.pop(known, None)
        else:
            merged[known] = value
    return merged


def _merged_indicators(base: Any, changes: Mapping[str, Any]) -> dict[str, Any]:
    """An indicator given as a bare name, or with its question alone, keeps the base's settings."""

    def in_full(indicators: Any) -> dict[str, Any]:
        return {
            name: {"question": settings} if isinstance(settings, str) else settings or {}
            for name, settings in as_indicators(indicators).items()
        }

    return _merged(in_full(base), in_full(changes))


def _from_folder(folder: Path, path: str) -> str:
    is_fixed = path.startswith(("example:", "~")) or os.path.isabs(path)  # noqa: PTH117
    return path if is_fixed else f"{folder.as_posix()}/{path}"


def _moved(node: Any, move: Callable[[str], str], key: str = "") -> Any:
    """A spec with `move` applied to each path of its data, its joins and its waves."""
    if key in ("data", "path") and isinstance(node, str):
        return move(node)
    if key == "join" and isinstance(node, list):
        return [_moved(join, move, "data") for join in node]
    if not isinstance(node, dict):
        return node
    if key == "paths":
        return {move(first): _moved(other, move, "path") for first, other in node.items()}
    if key == "waves":
        return {name: _moved(wave, move) for name, wave in node.items()}
    if key in ("", "data"):
        return {name: _moved(value, move, str(name).lower()) for name, value in node.items()}
    return node
