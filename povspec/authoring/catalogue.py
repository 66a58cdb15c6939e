"""What is registered, with each plugin's options, defaults and source."""

import inspect
from collections.abc import Callable
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from povspec.exhibits import Table
from povspec.files.frame import Reader
from povspec.plugin.options import ModelName, Option, options_of
from povspec.plugin.records import Cutoff, Exporter, Format, Method, Section, Selector
from povspec.plugin.registry import Registry

_WORDS = {
    float: "number",
    int: "whole number",
    str: "text",
    bool: "true or false",
    ModelName: "model",
}


def catalogue(registry: Registry) -> list[Table]:
    """One table for each kind of plugin, as `povspec methods` prints them."""

    def table(title: str, heading: str, kind: Any, describe: Callable[[Any], list[str]]) -> Table:
        records = sorted(registry.all(kind), key=lambda pair: pair[0].name)
        rows = [[record.name, *describe(record), source] for record, source in records]
        return Table(title, ["Name", heading, "What it does", "From"], rows)

    return [
        table("Methods", "Options", Method, lambda record: _options_and_help(record.fit)),
        table("Selectors", "Arguments", Selector, lambda record: _options_and_help(record.select)),
        table("Cut-offs", "Arguments", Cutoff, lambda record: _options_and_help(record.cut)),
        table(
            "Readers",
            "Suffixes",
            Reader,
            lambda record: [" ".join(record.suffixes), _summary(record.open)],
        ),
        table(
            "Exporters", "Options", Exporter, lambda record: _options_and_help(record.write, skip=2)
        ),
        table(
            "Report sections",
            "Title",
            Section,
            lambda record: [record.title, _summary(record.build)],
        ),
        table(
            "Report formats", "File", Format, lambda record: [record.file, _summary(record.write)]
        ),
    ]


def _summary(function: Callable[..., Any]) -> str:
    return " ".join((inspect.getdoc(function) or "").partition("\n\n")[0].split())


def _options_and_help(function: Callable[..., Any], skip: int = 1) -> list[str]:
    return ["; ".join(map(_option, options_of(function, skip))), _summary(function)]


def _option(option: Option) -> str:
    shown = "" if option.required or option.default in (None, "") else f"={option.default}"
    return f"{option.name}{shown.replace('=False', '=false')} ({_type_name(option.type)})"


def _type_name(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _type_name(parts[0])
    if origin is Literal:
        return ", ".join(map(str, parts))
    if origin in (Union, UnionType):
        return ", ".join(_type_name(part) for part in parts if part is not type(None))
    return _WORDS.get(kind, getattr(kind, "__name__", "value"))
