"""A whole tool as arithmetic on raw cells: reading, the reasons not to score, rule and decision."""

from collections.abc import Mapping
from dataclasses import dataclass

from povspec.errors import unknown
from povspec.export.arithmetic import ONE, ZERO, Steps, flag, holds, op, pick, when
from povspec.export.reading import Asked, Cells, Reading, Reason
from povspec.files.names import Names
from povspec.language.tree import Name, Number, Tree, names
from povspec.tool.decision import TIE, Decision
from povspec.tool.pieces import Bands, Lookup, Piece
from povspec.tool.rule import Additive, Effect
from povspec.tool.tool import Tool


@dataclass(frozen=True)
class Program:
    asked: tuple[Asked, ...]
    steps: Mapping[str, Tree]
    outputs: Mapping[str, Tree]  # the columns of `povspec score`, valid where `fault` is 0
    fault: Tree  # which reason leaves the household unscored, from 1; 0 for none
    reason: Tree  # the same; or, for a household that is scored, which remark applies
    reasons: tuple[Reason, ...]


def lower(tool: Tool, ask: str = "", *, form: bool = False, cells: Cells = "codes") -> Program:
    """Derived questions are worked out from their inputs, but for those named in `ask`.

    A `form` also asks a `one_of` family as one question, not as its dummies.
    """
    given = [name.strip() for name in ask.split(",") if name.strip()]
    for name in given:
        if name not in tool.by_name:
            raise unknown("question", name, tool.by_name)
    given += [question.name for question in tool.questions if form and question.is_one_of]
    plan = tool.sources(Names(tool.by_name), given)
    return _Lowering(tool, Reading(tool, plan, Steps(), cells)).program()


class _Lowering:
    def __init__(self, tool: Tool, reading: Reading) -> None:
        self.tool, self.reading = tool, reading
        self.steps, self.known = reading.steps, reading.known

    def program(self) -> Program:
        steps, rule = self.steps, self.tool.rule
        faults, remarks = self.reading.faults, self.reading.remarks
        numbered = [(test, at) for at, (test, _) in enumerate([*faults, *remarks], 1)]
        fault = steps.first(numbered[: len(faults)], 0)
        reason = (
            steps.first([(holds(fault), fault), *numbered[len(faults) :]], 0) if remarks else fault
        )
        assert isinstance(rule, Additive)
        sums = [steps.sum([Number(s.constant), *map(self._effect, s.effects)]) for s in rule.sums]
        outputs = self._decide(self.tool.decision, sums)
        return Program(
            asked=tuple(self.reading.asked),
            steps=_needed(steps.trees, [*outputs.values(), fault, reason]),
            outputs=outputs,
            fault=fault,
            reason=reason,
            reasons=tuple(text for _, text in (*faults, *remarks)),
        )

    def _piece(self, piece: Piece) -> Tree:
        answer = self.known[piece.question]
        value = answer.value
        if isinstance(piece, Bands):
            value = self.steps.sum(flag(op(">=", value, edge)) for edge in piece.edges)
        if isinstance(piece, Bands | Lookup):
            value = pick(value, piece.values)
        blanks = self.tool.by_name[piece.question].blanks
        return self.steps.let(when(holds(answer.known), value, piece.blank) if blanks else value)

    def _effect(self, effect: Effect) -> Tree:
        value = self.steps.fold("*", map(self._piece, effect.pieces), ONE)
        value = op("-", value, effect.centre) if effect.centre else value
        value = {"absolute": op("abs", value), "square": op("*", value, value)}.get(
            effect.shape, value
        )
        return value if effect.weight == 1 else op("*", effect.weight, value)

    def _decide(self, decision: Decision, sums: list[Tree]) -> dict[str, Tree]:
        steps, found = self.steps, dict[str, Tree]()
        score = sums[0]
        if decision.classes:
            least = steps.extreme("<", sums)
            score = steps.let(op("-", sums[0], steps.extreme("<", sums[1:]))) if sums[1:] else ZERO
            ties = [(op("<=", own, op("+", least, TIE)), at) for at, own in enumerate(sums, 1)]
            found["class"] = steps.first(ties[:-1], len(sums))
            found["poor"] = flag(op("==", found["class"], 1)) if sums[1:] else ZERO
            found["unusual"] = flag(op(">", least, decision.unusual or 0))
        if decision.cut is not None:
            found["poor"] = flag(op("<", score, decision.cut))
        if curve := decision.curve:
            index = steps.let(op("+", curve.intercept, op("*", curve.slope, score)))
            tame = steps.extreme("<", [steps.extreme(">", [index, Number(-700.0)]), Number(700.0)])
            logistic = op("/", 1, op("+", 1, op("exp", op("-", 0, tame))))
            found["probability"] = steps.normal_cdf(index) if curve.link == "probit" else logistic
        elif decision.lookups:
            found["probability"] = pick(score, next(iter(decision.lookups.values())))
        found["quintile"] = steps.sum(
            [ONE, *(flag(op(">=", score, q)) for q in decision.quintiles)]
        )
        return {name: steps.let({**found, "score": score}[name]) for name in decision.columns}


def _needed(steps: Mapping[str, Tree], results: list[Tree]) -> dict[str, Tree]:
    wanted = {result.name for result in results if isinstance(result, Name)}
    for name in reversed(list(steps)):
        if name in wanted:
            wanted |= set(names(steps[name]))
    return {name: tree for name, tree in steps.items() if name in wanted}
