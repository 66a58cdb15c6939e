"""A whole tool as arithmetic on raw cells: reading, the reasons not to score, rule and decision."""

from collections.abc import Mapping
from dataclasses import dataclass

from povspec.errors import PovspecError, unknown
from povspec.export.arithmetic import ONE, ZERO, Steps, flag, holds, op, pick, when
from povspec.export.reading import Asked, Cells, Reading, Reason
from povspec.files.names import Names
from povspec.language.tree import Name, Number, Tree, names
from povspec.language.words import is_numeral
from povspec.questions.question import Question
from povspec.tool.decision import TIE, Decision
from povspec.tool.pieces import Bands, Lookup, Piece, codes_of
from povspec.tool.rule import Additive, Effect
from povspec.tool.tool import Tool


@dataclass(frozen=True)
class Program:
    """A tool as steps of arithmetic, from a household's cells to its score and decision."""

    asked: tuple[Asked, ...]
    steps: Mapping[str, Tree]
    outputs: Mapping[str, Tree]  # the columns of `povspec score`, valid where `fault` is 0
    fault: Tree  # which reason leaves the household unscored, from 1; 0 for none
    reason: Tree  # the same; or, for a household that is scored, which remark applies
    reasons: tuple[Reason, ...]


def program_of(tool: Tool, ask: str = "", *, form: bool = False, cells: Cells = "codes") -> Program:
    """Translates an additive tool into arithmetic.

    Args:
        tool: The tool to translate.
        ask: Derived questions, with commas between, to ask and not to work out from their inputs.
        form: Whether to ask a `one_of` family as one question, and not as its dummies.
        cells: What the cells hold, where a question's labels look like its codes.
    """
    given = [name.strip() for name in ask.split(",") if name.strip()]
    for name in given:
        if name not in tool.by_name:
            raise unknown("question", name, tool.by_name)
    if form:
        given += [question.name for question in tool.questions if question.is_one_of]
    given += [question.name for question in tool.questions if question.reading]
    plan = tool.sources(Names(tool.by_name), given)
    for name in filter(plan.get, plan):
        _refuse_codes_that_are_one_number(tool.by_name[name])
        if tool.by_name[name].kind == "number" and name in tool.by_name[name].read_from:
            raise PovspecError(
                f"{name} is a date, which an export cannot take as a number. Fit again with "
                f"something that can be asked, such as year({name}) or {name} >= 2024-03-01"
            )
    return _ProgramBuilder(tool, Reading(tool, plan, Steps(), cells)).program()


def _refuse_codes_that_are_one_number(question: Question) -> None:
    """Spreadsheets, forms and databases would all take the code 1.10 for 1.1."""
    by_value: dict[float, str] = {}
    for code in filter(is_numeral, (answer.code for answer in question.answers)):
        other = by_value.setdefault(float(code), code)
        if other != code:
            raise PovspecError(
                f"{question.name} has the codes {other} and {code}, which other software takes "
                f"for one number. Give {code} another code, such as {code.replace('.', '_')}, with "
                "recode under data, and fit again"
            )


class _ProgramBuilder:
    def __init__(self, tool: Tool, reading: Reading) -> None:
        self.tool = tool
        self.reading = reading
        self.steps = reading.steps

    def program(self) -> Program:
        steps = self.steps
        faults, remarks = self.reading.faults, self.reading.remarks
        numbered = [(test, number) for number, (test, _) in enumerate([*faults, *remarks], 1)]
        fault = steps.first(numbered[: len(faults)], 0)
        reason = fault
        if remarks:
            reason = steps.first([(holds(fault), fault), *numbered[len(faults) :]], 0)
        assert isinstance(self.tool.rule, Additive)
        sums = []
        for total in self.tool.rule.sums:
            sums.append(steps.sum([Number(total.constant), *map(self._effect, total.effects)]))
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
        answer = self.reading.answers[piece.question]
        value = answer.value
        if isinstance(piece, Bands):
            value = self.steps.sum(flag(op(">=", value, edge)) for edge in piece.edges)
        if isinstance(piece, Bands | Lookup):
            value = pick(value, piece.values)
        if codes_of(piece):
            cases = [(op("==", answer.value, code), worth) for code, worth in codes_of(piece)]
            value = self.steps.first(cases, value)
        blanks = self.tool.by_name[piece.question].blanks
        return self.steps.let(when(holds(answer.known), value, piece.blank) if blanks else value)

    def _effect(self, effect: Effect) -> Tree:
        value = self.steps.fold("*", map(self._piece, effect.pieces), ONE)
        if effect.centre:
            value = op("-", value, effect.centre)
        if effect.shape == "absolute":
            value = op("abs", value)
        elif effect.shape == "square":
            value = op("*", value, value)
        return value if effect.weight == 1 else op("*", effect.weight, value)

    def _decide(self, decision: Decision, sums: list[Tree]) -> dict[str, Tree]:
        steps = self.steps
        outputs = self._classify(decision, sums) if decision.classes else {"score": sums[0]}
        score = outputs["score"]
        if decision.cut is not None:
            outputs["poor"] = flag(op("<", score, decision.cut))
        if decision.curve:
            curve = decision.curve
            index = steps.let(op("+", curve.intercept, op("*", curve.slope, score)))
            logistic = self._logistic(index)
            outputs["probability"] = steps.normal_cdf(index) if curve.link == "probit" else logistic
        elif decision.lookups:
            first_table = next(iter(decision.lookups.values()))
            outputs["probability"] = pick(score, first_table)
        passed = [flag(op(">=", score, start)) for start in decision.quintiles]
        outputs["quintile"] = steps.sum([ONE, *passed])
        return {name: steps.let(outputs[name]) for name in decision.columns}

    def _classify(self, decision: Decision, distances: list[Tree]) -> dict[str, Tree]:
        """The nearest class. The score is the distance to class 1, less that to its best rival."""
        steps = self.steps
        first, *rivals = distances
        least = steps.extreme("<", distances)
        score = steps.let(op("-", first, steps.extreme("<", rivals))) if rivals else ZERO
        is_nearest = [
            (op("<=", distance, op("+", least, TIE)), number)
            for number, distance in enumerate(distances, 1)
        ]
        nearest = steps.first(is_nearest[:-1], len(distances))
        return {
            "score": score,
            "class": nearest,
            "poor": flag(op("==", nearest, 1)) if rivals else ZERO,
            "unusual": flag(op(">", least, decision.unusual or 0)),
        }

    def _logistic(self, index: Tree) -> Tree:
        """1 / (1 + exp(-index)), with the index clipped so that `exp` cannot overflow."""
        clipped = self.steps.extreme(">", [index, Number(-700.0)])
        clipped = self.steps.extreme("<", [clipped, Number(700.0)])
        return op("/", 1, op("+", 1, op("exp", op("-", 0, clipped))))


def _needed(steps: Mapping[str, Tree], results: list[Tree]) -> dict[str, Tree]:
    """The steps that the results depend on, in order."""
    wanted = {result.name for result in results if isinstance(result, Name)}
    for name in reversed(list(steps)):
        if name in wanted:
            wanted |= set(names(steps[name]))
    return {name: tree for name, tree in steps.items() if name in wanted}
