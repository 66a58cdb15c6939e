"""YAML with every scalar kept as text, so that `NO`, `010` and `1:30` stay as typed."""

import re
from typing import Any

import yaml

from povspec import limits
from povspec.errors import PovspecError

Place = tuple[str | int, ...]

_NOTHING = ("", "~", "null")
# YAML takes a lone dash for a list, which no one means after `sign:`.
_BARE_MINUS = re.compile(r"(?i)(\bsign: +)-(?=\s*(?:[,}#]|$))", re.MULTILINE)


def load(text: str, file: str) -> tuple[Any, dict[Place, int]]:
    """The document, and the line of each key and item."""
    text = _BARE_MINUS.sub(r'\1"-"', text.replace("\xa0", " ").expandtabs(2))
    lines: dict[Place, int] = {}
    try:
        _check_shape(text, file)
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise PovspecError(
            f"{file}:{mark.line + 1 if mark else 1}: not valid YAML ({error.problem}). "
            "Check the indentation, and put text that holds : ? ` { or [ in quotes"
        ) from None
    except yaml.YAMLError:
        raise PovspecError(f"{file}: not a text file, so not a YAML spec") from None
    return (None if root is None else _to_python(root, (), lines, file)), lines


def _check_shape(text: str, file: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        where = f"{file}:{event.start_mark.line + 1 if event.start_mark else 1}"
        if isinstance(event, yaml.AliasEvent):
            raise PovspecError(f"{where}: aliases are not supported; put a leading * in quotes")
        if depth > limits.SPEC_NESTING:
            raise PovspecError(f"{where}: nests past the limit of {limits.SPEC_NESTING} levels")


def _to_python(node: yaml.Node, place: Place, lines: dict[Place, int], file: str) -> Any:
    lines.setdefault(place, node.start_mark.line + 1)
    if isinstance(node, yaml.ScalarNode):
        return None if node.value in _NOTHING and not node.style else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_to_python(item, (*place, i), lines, file) for i, item in enumerate(node.value)]
    mapping: dict[str, Any] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise PovspecError(f"{file}:{line}: a key must be a name")
        name = key.value.strip()
        if name in mapping:
            first = lines[*place, name]
            raise PovspecError(f"{file}:{line}: {name} is given twice (first on line {first})")
        lines[*place, name] = line
        mapping[name] = _to_python(value, (*place, name), lines, file)
    return mapping
