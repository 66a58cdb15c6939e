"""A whole tool as arithmetic on raw cells: reading, the reasons not to score, rule and decision."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from povspec.errors import unknown
from povspec.export.arithmetic import ONE, ZERO, Steps, flag, holds, op, pick, when
from povspec.export.formulas import Formulas, Quantity, options_of
from povspec.language import words
from povspec.language.tree import Call, Name, Number, Tree, names
from povspec.survey.evaluation import SEVERAL
from povspec.survey.names import Names
from povspec.survey.question import BLANK, UNKNOWN, Question
from povspec.tool import responses
from povspec.tool.decision import TIE, Decision
from povspec.tool.pieces import Bands, Lookup, Piece
from povspec.tool.rule import Additive, Effect
from povspec.tool.tool import Tool


@dataclass(frozen=True)
class Asked:
    question: Question
    spellings: tuple[str, ...]  # trimmed and in lower case; the empty one is among them


@dataclass(frozen=True)
class Reason:
    text: str
    asked: int | None = None  # the question whose cell is quoted after the text
    ending: str = ""


@dataclass(frozen=True)
class Program:
    asked: tuple[Asked, ...]
    steps: Mapping[str, Tree]
    outputs: Mapping[str, Tree]  # the columns of `povspec score`, valid where `fault` is 0
    fault: Tree  # which reason, from 1
    reasons: tuple[Reason, ...]


def one_of_questions(tool: Tool) -> list[str]:
    """A form asks these as one question, not as their dummies."""
    return [
        q.name
        for q in tool.questions
        if q.formula and isinstance(q.tree, Call) and q.tree.op == "one_of"
    ]


def lower(tool: Tool, ask: str = "", *, form: bool = False) -> Program:
    """Derived questions are worked out from their inputs, but for those named in `ask`."""
    own = [name.strip() for name in ask.split(",") if name.strip()]
    for name in own:
        if name not in tool.by_name:
            raise unknown("question", name, tool.by_name)
    plan = tool.sources(Names(tool.by_name), [*own, *(one_of_questions(tool) if form else ())])
    return _Lowering(tool).program([q for q in tool.questions if q.name in plan], plan)


def spellings_of(question: Question) -> dict[str, int]:
    """Those that Python accepts, and each as a simple lower-casing would leave it."""
    found = {text: at for text, at in question.accepted.items() if not words.is_numeral(text)}
    for answer in question.answers:
        for label in (answer.text, *answer.aliases):
            at = question.accepted.get(words.code(label), UNKNOWN)
            for case in (
                (label, label.upper(), label.lower())
                if at >= 0 and not words.is_numeral(label)
                else ()
            ):
                found.setdefault(" ".join(case.split()).encode().lower().decode(), at)
    for at, name in enumerate(question.answer_names() if question.kind != "number" else ()):
        if not words.is_numeral(name):
            found.setdefault(name.lower(), at)  # as a spreadsheet's drop-down gives it
    return found


class _Lowering:
    def __init__(self, tool: Tool) -> None:
        self.tool, self.steps = tool, Steps()
        self.known: dict[str, Quantity] = {}
        self.faults: list[tuple[Tree, Reason]] = []
        self.asked: list[Asked] = []

    def program(self, questions: list[Question], plan: Mapping[str, str | None]) -> Program:
        tool, steps = self.tool, self.steps
        for question in questions:
            (self._read if plan[question.name] else self._derive)(question)
        for name in tool.scored:
            if not tool.by_name[name].blanks:
                self.faults.append(
                    (op("==", self.known[name].known, 0), Reason(responses.unexpected_blank(name)))
                )
        if any(tool.by_name[name].blanks for name in tool.counted):
            answered = steps.sum(self.known[name].known for name in tool.counted)
            self.faults.append(
                (op("<", answered, len(tool.counted) / 2), Reason(responses.TOO_MANY_BLANKS))
            )
        fault = steps.first([(test, at) for at, (test, _) in enumerate(self.faults, 1)], 0)
        assert isinstance(tool.rule, Additive)
        sums = [
            steps.sum([Number(s.constant), *map(self._effect, s.effects)]) for s in tool.rule.sums
        ]
        outputs = self._decide(tool.decision, sums)
        reasons = tuple(reason for _, reason in self.faults)
        return Program(
            tuple(self.asked),
            _needed(steps.trees, [*outputs.values(), fault]),
            outputs,
            fault,
            reasons,
        )

    def _read(self, question: Question) -> None:
        steps, at, spellings = self.steps, len(self.asked), spellings_of(question)
        self.asked.append(Asked(question, tuple(spellings)))
        spelled = steps.let(op("spelling", at))
        is_number, number = holds(steps.let(op("is_number", at))), steps.let(op("number", at))
        worded = steps.let(pick(spelled, [UNKNOWN, *spellings.values()]))
        if question.kind == "number":
            values = [0, *(question.answers[i].value if i >= 0 else 0 for i in spellings.values())]
            value = steps.let(when(is_number, number, pick(spelled, values)))
            state = when(is_number, self._number_state(question, number), worded)
        else:
            value = state = steps.let(when(is_number, self._position(question, number), worded))
        before, after = responses.unknown_answer(question.name)
        self._settle(question, value, steps.let(state), Reason(before, at, after))

    def _derive(self, question: Question) -> None:
        steps, formulas = self.steps, Formulas(self.steps, self.tool.by_name, self.known)
        found = (
            formulas.number(question.tree)
            if question.kind == "number"
            else formulas.lower(question.tree)
        )
        if question.kind == "number":
            value, state = found.value, self._number_state(question, found.value)
        elif found.options is None:
            value = state = self._position(question, found.value)
        else:
            stored, strange = question.read(found.options)
            positions = stored if strange is None else np.where(strange, UNKNOWN, stored)
            value = state = steps.let(pick(found.value, positions.tolist()))
        answer = SEVERAL if question.name in one_of_questions(self.tool) else "as worked out"
        reason = Reason(answer.join(responses.unknown_answer(question.name)))
        self._settle(question, value, steps.let(when(holds(found.known), state, BLANK)), reason)

    def _number_state(self, question: Question, number: Tree) -> Tree:
        cases = [
            (op("==", number, float(c)), BLANK) for c in question.no_answer if words.is_numeral(c)
        ]
        return self.steps.first(
            [*cases, *[(op("<", number, question.positive), UNKNOWN)] * question.count], 0
        )

    def _position(self, question: Question, number: Tree) -> Tree:
        coded = [(float(c), at) for c, at in question.accepted.items() if words.is_numeral(c)]
        return self.steps.first([(op("==", number, code), at) for code, at in coded], UNKNOWN)

    def _settle(self, question: Question, value: Tree, state: Tree, reason: Reason) -> None:
        """`state` is negative for a blank or an unknown answer."""
        self.faults.append((op("==", state, UNKNOWN), reason))
        options = None if question.kind == "number" else options_of(question)
        there = op(">=", state, 0)
        self.known[question.name] = Quantity(
            self.steps.let(when(there, value, 0)), self.steps.let(flag(there)), options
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
