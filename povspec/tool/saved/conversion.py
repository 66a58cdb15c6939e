"""Between a Tool and its saved format."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from povspec.arrays import Floats
from povspec.questions.answers import Answer
from povspec.questions.question import Question
from povspec.questions.ranges import Range
from povspec.tool.decision import Curve, Decision
from povspec.tool.gates.baseline import Baseline, Distribution, NumberProfile, Relation
from povspec.tool.parts import ModelError, ToolParts
from povspec.tool.pieces import Bands, Lookup, Piece, Value
from povspec.tool.rule import Additive, Effect, Opaque, Rule, Sum
from povspec.tool.saved import schema

Restore = Callable[[str, Any], Callable[[Floats], Floats]]  # from a method's name and its state
Questions = Mapping[str, Question]


def to_saved(tool: ToolParts) -> schema.Tool:
    """The tool in the present saved format."""
    questions = [asdict(question) for question in tool.questions]
    for question in questions:
        del question["by_label"]  # it describes one file, and not the tool
    return schema.Tool.model_validate(
        {
            "format": schema.FORMAT,
            "name": tool.name,
            "model": tool.model,
            "method": tool.method,
            "target": tool.target,
            "indicators": tool.indicators,
            "questions": questions,
            "counted": tool.counted,
            "rule": _saved_rule(tool.rule, tool.by_name),
            "decision": asdict(tool.decision),
            "id": tool.id,
            "language": tool.language,
            "model_error": asdict(tool.model_error) if tool.model_error else None,
            "baseline": asdict(tool.baseline),
            "provenance": tool.provenance,
        }
    )


def _saved_rule(rule: Rule, questions: Questions) -> dict[str, Any]:
    def product(pieces: tuple[Piece, ...]) -> list[dict[str, Any]]:
        return [_saved_piece(piece, questions[piece.question]) for piece in pieces]

    if isinstance(rule, Opaque):
        return {"columns": list(map(product, rule.columns)), "state": rule.state}
    sums = []
    for total in rule.sums:
        effects = [
            {
                "pieces": product(effect.pieces),
                "weight": effect.weight,
                "shape": effect.shape,
                "centre": effect.centre,
            }
            for effect in total.effects
        ]
        sums.append({"constant": total.constant, "effects": effects})
    return {"sums": sums}


def _saved_piece(piece: Piece, question: Question) -> dict[str, Any]:
    if isinstance(piece, Lookup):
        codes = [answer.code for answer in question.answers]
        by_code = dict(zip(codes, piece.values, strict=True))
        return {"kind": "lookup", **asdict(piece), "values": by_code}
    return {"kind": "bands" if isinstance(piece, Bands) else "value", **asdict(piece)}


def from_saved(saved: schema.Tool, restore: Restore) -> ToolParts:
    """The data of a tool, from a saved one that has passed `check_consistency`."""
    questions = tuple(map(question_from, saved.questions))
    baseline = Baseline(
        saved.baseline.households,
        {name: _distribution_from(each) for name, each in saved.baseline.distributions.items()},
        tuple(Relation(**vars(relation)) for relation in saved.baseline.relations),
    )
    return ToolParts(
        name=saved.name,
        model=saved.model,
        method=saved.method,
        target=saved.target,
        indicators=saved.indicators,
        questions=questions,
        counted=saved.counted,
        rule=_rule_from(saved, {question.name: question for question in questions}, restore),
        decision=_decision_from(saved.decision, saved.target),
        id=saved.id,
        language=saved.language,
        model_error=ModelError(**vars(saved.model_error)) if saved.model_error else None,
        baseline=baseline,
        provenance=saved.provenance,
    )


def _distribution_from(saved: schema.Distribution) -> Distribution:
    fields = dict(saved)
    fields["profile"] = NumberProfile(**vars(saved.profile)) if saved.profile else None
    return Distribution(**fields)


def question_from(saved: schema.Question) -> Question:
    """The question that a saved one describes."""
    fields = dict(saved)
    fields["answers"] = tuple(Answer(**vars(answer)) for answer in saved.answers)
    fields["allowed"] = Range(**vars(saved.allowed))
    return Question(**fields)


def _rule_from(saved: schema.Tool, questions: Questions, restore: Restore) -> Rule:
    def product(pieces: schema.Product) -> tuple[Piece, ...]:
        return tuple(_piece_from(piece, questions[piece.question]) for piece in pieces)

    rule = saved.rule
    if isinstance(rule, schema.Opaque):
        columns = tuple(map(product, rule.columns))
        return Opaque(columns, restore(saved.method, rule.state), rule.state)
    sums = []
    for total in rule.sums:
        effects = (
            Effect(product(effect.pieces), effect.weight, effect.shape, effect.centre)
            for effect in total.effects
        )
        sums.append(Sum(total.constant, tuple(effects)))
    return Additive(tuple(sums))


def _piece_from(saved: schema.Piece, question: Question) -> Piece:
    if isinstance(saved, schema.Lookup):
        values = tuple(saved.values[answer.code] for answer in question.answers)
        return Lookup(saved.question, values, saved.blank)
    if isinstance(saved, schema.Bands):
        return Bands(saved.question, saved.edges, saved.values, saved.blank, saved.codes)
    return Value(saved.question, saved.blank, saved.codes)


def _decision_from(saved: schema.Decision, target: str) -> Decision:
    """The look-up for the tool's own line comes first, whatever order the keys were in."""
    fields = dict(saved)
    fields["lookups"] = {target: saved.lookups[target], **saved.lookups} if saved.lookups else {}
    fields["curve"] = Curve(**vars(saved.curve)) if saved.curve else None
    return Decision(**fields)
