"""Options as typed in a model line, checked against the signature of a plugin's function."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NewType, get_type_hints

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from povspec.errors import Faults, PovspecError, unknown

Share = Annotated[float, Field(gt=0, lt=1)]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
ModelName = NewType("ModelName", str)  # that model is then fitted first


@dataclass(frozen=True)
class Option:
    name: str
    type: Any
    default: Any
    positional: bool

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty


def options_of(function: Callable[..., Any], skip: int = 1) -> list[Option]:
    hints = get_type_hints(function, include_extras=True)
    options = []
    for p in list(inspect.signature(function).parameters.values())[skip:]:
        plain = str if p.default in (p.empty, None) else type(p.default)
        if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY):
            options.append(
                Option(p.name, hints.get(p.name, plain), p.default, p.kind != p.KEYWORD_ONLY)
            )
    return options


def bind(
    owner: str,
    options: Sequence[Option],
    arguments: Sequence[str],
    keywords: Mapping[str, Any],
    also: Sequence[str] = (),
) -> dict[str, Any]:
    """Every option's value. `also` names the options that belong to someone else."""
    known = {option.name: option for option in options}
    positions = [option.name for option in options if option.positional]
    if len(arguments) > len(positions):
        raise PovspecError(f"{owner} takes at most {len(positions)} argument(s)")
    given = dict(zip(positions, arguments, strict=False))
    if twice := given.keys() & keywords.keys():
        raise PovspecError(f"{owner} is given {min(twice)} twice")
    values, faults = {o.name: o.default for o in options if not o.required}, Faults()
    for name, value in (given | dict(keywords)).items():
        with faults.collect():
            if name not in known:
                raise PovspecError(f"{owner} has {unknown('option', name, [*known, *also])}")
            values[name] = convert(name, known[name].type, value)
    for option in options:
        if option.required and option.name not in given | dict(keywords):
            faults.messages.append(f"{owner} needs its {option.name}")
    faults.stop()
    return values


def convert(name: str, kind: Any, value: Any) -> Any:
    adapter: TypeAdapter[Any] = TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))
    try:
        return adapter.validate_python(value)
    except ValidationError as invalid:
        if isinstance(value, str) and value != value.lower():
            return convert(name, kind, value.lower())
        wanted = [
            e["msg"].removeprefix("Input should be ").split(", unable")[0] for e in invalid.errors()
        ]
        raise PovspecError(f"{name} should be {' or '.join(wanted)}, not {value}") from None
