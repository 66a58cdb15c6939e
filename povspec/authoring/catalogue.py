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
    def table(title: str, second: str, kind: Any, describe: Callable[[Any], list[str]]) -> Table:
        records = sorted(registry.all(kind), key=lambda pair: pair[0].name)
        rows = [[record.name, *describe(record), source] for record, source in records]
        return Table(title, ["Name", second, "What it does", "From"], rows)

    return [
        table("Methods", "Options", Method, lambda r: _described(r.fit)),
        table("Selectors", "Arguments", Selector, lambda r: _described(r.select)),
        table("Cut-offs", "Arguments", Cutoff, lambda r: _described(r.cut)),
        table("Readers", "Suffixes", Reader, lambda r: [" ".join(r.suffixes), _help(r.open)]),
        table("Exporters", "Options", Exporter, lambda r: _described(r.write, skip=2)),
        table("Report sections", "Title", Section, lambda r: [r.title, _help(r.build)]),
        table("Report formats", "File", Format, lambda r: [r.file, _help(r.write)]),
    ]


def _help(function: Callable[..., Any]) -> str:
    return " ".join((inspect.getdoc(function) or "").partition("\n\n")[0].split())


def _described(function: Callable[..., Any], skip: int = 1) -> list[str]:
    return ["; ".join(map(_option, options_of(function, skip))), _help(function)]


def _option(option: Option) -> str:
    shown = "" if option.required or option.default in (None, "") else f"={option.default}"
    return f"{option.name}{shown.replace('=False', '=false')} ({_kind(option.type)})"


def _kind(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _kind(parts[0])
    if origin is Literal:
        return ", ".join(map(str, parts))
    if origin in (Union, UnionType):
        return ", ".join(_kind(part) for part in parts if part is not type(None))
    return _WORDS.get(kind, getattr(kind, "__name__", "value"))
