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
from povspec.tool.bounds import Contrast, Factor, contrasts_of, threshold_of
from povspec.tool.decision import TIE, Decision
from povspec.tool.gates.reasons import Cause
from povspec.tool.pieces import Bands, Lookup, Piece, codes_of
from povspec.tool.rule import Additive, Effect
from povspec.tool.tool import Tool
from povspec.tool.tracing import Tracing
from povspec.translation import Language


@dataclass(frozen=True)
class Program:
    """A tool as steps of arithmetic, from a household's cells to its score and decision."""

    asked: tuple[Asked, ...]
    tracing: Tracing  # how the other questions follow from those
    steps: Mapping[str, Tree]
    outputs: Mapping[str, Tree]  # the columns of `povspec score`, each valid where it has no fault
    fault: Tree  # which reason leaves the household unscored, from 1; 0 for none
    undecided: Tree  # the same, but 0 too where its blanks cannot change `poor`
    reason: Tree  # which reason to give, as a fault or as a remark; 0 for none
    reasons: tuple[Reason, ...]

    def fault_for(self, output: str) -> Tree:
        """What is 0 for the households that have this output."""
        return self.undecided if output == "poor" else self.fault


def program_of(
    tool: Tool,
    ask: str = "",
    *,
    form: bool = False,
    cells: Cells = "codes",
    drop_down: Language | None = None,
) -> Program:
    """Translates an additive tool into arithmetic.

    Args:
        tool: The tool to translate.
        ask: Derived questions, with commas between, to ask and not to work out from their inputs.
        form: Whether to ask a `one_of` family as one question, and not as its dummies.
        cells: What the cells hold, where a question's labels look like its codes.
        drop_down: The language of the labels, if the cells are chosen from lists of them.
    """
    reading = Reading(tool, tracing_of(tool, ask, form=form), Steps(), cells, drop_down)
    return _ProgramBuilder(tool, reading).program()


def tracing_of(tool: Tool, ask: str = "", *, form: bool = False) -> Tracing:
    """Which questions an export asks, and which it works out. See `program_of`."""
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
    return Tracing(tool.by_name, tool.scored, plan)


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
        assert isinstance(self.tool.rule, Additive)
        sums = []
        for total in self.tool.rule.sums:
            sums.append(steps.sum([Number(total.constant), *map(self._effect, total.effects)]))
        outputs = self._decide(self.tool.decision, sums)
        reasons = [reason for _, reason in (*faults, *remarks)]
        undecided = fault
        settled_by: list[tuple[Tree, int]] = []
        threshold = threshold_of(self.tool.decision)
        roots = self.reading.tracing.never_blank(self.tool.scored)
        if threshold is not None and roots:
            is_settled, is_selected = self._settle(self.tool.rule, threshold, fault)
            outputs["poor"] = steps.let(when(is_settled, flag(is_selected), outputs["poor"]))
            undecided = steps.let(when(is_settled, 0, fault))
            for root in roots:
                reasons.append(Reason(Cause("settled", self.tool.by_name[root])))
                is_blank = op("==", self.reading.answers[root].known, 0)
                settled_by.append((op("and", is_settled, is_blank), len(reasons)))
        reason = steps.first([*settled_by, (holds(fault), fault), *numbered[len(faults) :]], 0)
        return Program(
            asked=tuple(self.reading.asked),
            tracing=self.reading.tracing,
            steps=_needed(steps.trees, [*outputs.values(), fault, undecided, reason]),
            outputs=outputs,
            fault=fault,
            undecided=undecided,
            reason=reason,
            reasons=tuple(reasons),
        )

    def _settle(self, rule: Additive, threshold: float, fault: Tree) -> tuple[Tree, Tree]:
        """Two tests: that an unscored household's blanks cannot change `poor`, and that it is 1.

        This is tool/bounds.py as arithmetic.
        """
        steps = self.steps
        intervals = list(map(self._interval, contrasts_of(rule, self.reading.tracing)))
        least = steps.extreme(">", [low for low, _ in intervals])
        greatest = steps.extreme(">", [high for _, high in intervals])
        is_selected = op("<", greatest, threshold)
        other_faults = steps.sum(map(flag, self.reading.other_faults))
        only_blanks = op("and", holds(fault), op("==", other_faults, 0))
        is_sure = op("or", is_selected, op(">=", least, threshold))
        return holds(steps.let(flag(op("and", only_blanks, is_sure)))), is_selected

    def _interval(self, contrast: Contrast) -> tuple[Tree, Tree]:
        steps = self.steps
        lows: list[Tree] = [Number(contrast.constant)]
        highs = list(lows)
        for first, *others in contrast.terms:
            low, high = self._factor_interval(first)
            for ends in map(self._factor_interval, others):
                pairs = dict.fromkeys((one, other) for one in (low, high) for other in ends)
                products = [steps.let(op("*", *pair)) for pair in pairs]
                low, high = steps.extreme("<", products), steps.extreme(">", products)
            lows.append(low)
            highs.append(high)
        return steps.sum(lows), steps.sum(highs)

    def _factor_interval(self, factor: Factor) -> tuple[Tree, Tree]:
        value = self.steps.sum(map(self._effect, factor.effects))
        if not factor.roots:
            return value, value
        is_known = holds(self.reading.all_answered(factor.roots))
        least, greatest = factor.extremes
        return when(is_known, value, least), when(is_known, value, greatest)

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
