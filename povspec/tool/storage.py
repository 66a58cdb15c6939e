"""Tools as versioned JSON. Loading checks every part and runs no code from the file."""

import json
from collections.abc import Callable
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError

from povspec import limits
from povspec.arrays import Floats
from povspec.errors import PovspecError, located, one_line
from povspec.output import replacing
from povspec.survey.question import Question
from povspec.tool.decision import Decision
from povspec.tool.pieces import Bands, Lookup, Piece
from povspec.tool.rule import Additive, Opaque
from povspec.tool.tool import ModelError, Tool, basis_effects

FORMAT = 1
Restore = Callable[[str, Any], Callable[[Floats], Floats]]  # from a method's name and its state


@dataclass(frozen=True)
class _Stored:
    columns: tuple[tuple[Piece, ...], ...]
    state: Any


@dataclass(frozen=True)
class _Saved:
    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: str
    model: str
    method: str
    target: str
    indicators: tuple[str, ...]
    questions: tuple[Question, ...]
    counted: tuple[str, ...]
    rule: Additive | _Stored
    decision: Decision
    id: str = ""
    model_error: ModelError | None = None
    provenance: dict[str, str | int] | None = None


def can_save(tool: Tool) -> bool:
    return isinstance(tool.rule, Additive) or tool.rule.state is not None


def to_json(tool: Tool) -> str:
    if not can_save(tool):
        raise PovspecError(f"method {tool.method} supplies no state, so its tool cannot be saved")
    document = {"format": FORMAT, **_plain(tool, tool)}
    return _readable(document, "") + "\n"


def save(tool: Tool, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(to_json(tool), encoding="utf-8")


def _plain(value: Any, tool: Tool) -> Any:
    """Settings at their default are left out, and a look-up names its answers."""
    if isinstance(value, Lookup):
        codes = [answer.code for answer in tool.by_name[value.question].answers]
        table = dict(zip(codes, value.values, strict=True))
        return {"question": value.question, "values": table, "blank": value.blank}
    if isinstance(value, Opaque):
        return {"columns": _plain(value.columns, tool), "state": value.state}
    if is_dataclass(value):
        return {
            field.name: _plain(own, tool)
            for field in fields(value)
            if (own := getattr(value, field.name)) != {}
            and (field.default is MISSING or own != field.default)
        }
    return [_plain(item, tool) for item in value] if isinstance(value, tuple) else value


def _readable(value: Any, indent: str) -> str:
    """JSON with whatever is short, or only numbers, on one line."""
    flat = json.dumps(value, ensure_ascii=False, allow_nan=False)
    numbers = isinstance(value, list | tuple) and all(isinstance(v, float | int) for v in value)
    if len(flat) + len(indent) <= 88 or numbers or not isinstance(value, dict | list | tuple):
        return flat
    inner = indent + "  "
    if isinstance(value, dict):
        keys = (json.dumps(str(key), ensure_ascii=False) for key in value)
        items = [f"{k}: {_readable(v, inner)}" for k, v in zip(keys, value.values(), strict=True)]
    else:
        items = [_readable(item, inner) for item in value]
    body = f",\n{inner}".join(items)
    return f"{flat[0]}\n{inner}{body}\n{indent}{flat[-1]}"


def load(path: Path, restore: Restore) -> Tool:
    with located(str(path)):
        try:
            if path.stat().st_size > limits.TOOL_BYTES:
                raise PovspecError(f"past the limit of {limits.TOOL_BYTES:,} bytes for a tool")
            document = json.loads(path.read_bytes())
        except OSError as error:
            raise PovspecError(f"cannot read the tool ({error.strerror})") from None
        except (ValueError, RecursionError):
            raise PovspecError("not a povspec tool: the file is not whole JSON") from None
        return from_document(document, restore)


def from_document(document: Any, restore: Restore) -> Tool:
    if not isinstance(document, dict) or not {"format", "rule"} <= set(document):
        raise PovspecError("not a povspec tool. `povspec run` writes them to tools/<model>.json")
    if document["format"] != FORMAT:
        raise PovspecError(
            f"the tool has format {document['format']}, and this povspec reads {FORMAT}. Upgrade it"
        )
    try:
        given = {key: value for key, value in document.items() if key != "format"}
        saved = _adapter().validate_python(_in_answer_order(given))
        _check(saved)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise PovspecError(f"the tool is damaged: {place}: {first['msg']}") from None
    except (KeyError, TypeError, ValueError, AttributeError, PovspecError) as error:
        raise PovspecError(f"the tool is damaged: {one_line(error)}") from None
    rule = saved.rule
    if isinstance(rule, _Stored):
        rule = Opaque(rule.columns, restore(saved.method, rule.state), rule.state)
    return Tool(**{**vars(saved), "rule": rule, "provenance": saved.provenance or {}})


@cache
def _adapter() -> TypeAdapter[Any]:
    return TypeAdapter(_Saved)


def _in_answer_order(document: dict[str, Any]) -> dict[str, Any]:
    """Look-ups by position, and the tool's own line first, whatever order the keys came in."""
    codes = {q["name"]: [a["code"] for a in q.get("answers", ())] for q in document["questions"]}

    def ordered(value: Any) -> Any:
        if isinstance(value, list):
            return [ordered(item) for item in value]
        if not isinstance(value, dict):
            return value
        if isinstance(table := value.get("values"), dict):
            if set(table) != set(codes[value["question"]]):
                raise ValueError(f"the values of {value['question']} do not match its answers")
            return {**value, "values": [table[code] for code in codes[value["question"]]]}
        return {key: item if key == "state" else ordered(item) for key, item in value.items()}

    decision = dict(document["decision"])
    if lookups := decision.get("lookups"):
        decision["lookups"] = {document["target"]: lookups[document["target"]], **lookups}
    return {**document, "rule": ordered(document["rule"]), "decision": decision}


def _check(saved: _Saved) -> None:
    questions: dict[str, Question] = {}
    for question in saved.questions:
        if question.name in questions or not set(question.inputs) <= set(questions):
            raise ValueError(f"question {question.name} is repeated, or lacks an input")
        questions[question.name] = question
    rule, decision = saved.rule, saved.decision
    sums = rule.sums if isinstance(rule, Additive) else ()
    columns = (
        rule.columns if isinstance(rule, _Stored) else [e.pieces for s in sums for e in s.effects]
    )
    for piece in (piece for column in columns for piece in column):
        question = questions[piece.question]
        fits = isinstance(piece, Lookup) == (question.kind != "number")
        if isinstance(piece, Lookup):
            fits &= len(piece.values) == len(question.answers)
        if isinstance(piece, Bands):
            fits &= len(piece.values) == len(piece.edges) + 1 and all(np.diff(piece.edges) > 0)
        if not fits:
            raise ValueError(f"the rule does not fit question {piece.question}")
    scored = {piece.question for column in columns for piece in column}
    if not all(columns) or not set(saved.counted) <= scored:
        raise ValueError("the rule lacks a question")
    if isinstance(rule, Additive) and len(sums) != max(decision.classes, 1):
        raise ValueError("the rule does not have one sum for each class")
    if (decision.poor_class and not decision.classes) or len(decision.quintiles) not in (0, 4):
        raise ValueError("the decision is not whole")
    if any(len(table) != 101 for table in decision.lookups.values()):
        raise ValueError("a look-up does not run from 0 to 100 points")
    if error := saved.model_error:
        size = 2 if (effects := basis_effects(rule)) is None else 1 + len(effects)
        if {*map(len, (error.correction, error.covariance, *error.covariance))} != {size}:
            raise ValueError("the model error does not fit the rule")
