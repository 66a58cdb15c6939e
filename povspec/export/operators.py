"""The spec language's numeric operators, written with the few that every export has."""

from collections.abc import Sequence

from povspec.export.arithmetic import ONE, Steps, flag, holds, op, when
from povspec.language.tree import Tree


def domain_test(operator: str, operands: Sequence[Tree]) -> Tree | None:
    """The test that the operation has a value; None if it always has one."""
    left, right = operands[0], operands[-1]
    if operator in ("/", "//", "%"):
        return holds(right)
    if operator == "log":
        return op(">", left, 0)
    if operator == "sqrt":
        return op(">=", left, 0)
    if operator == "exp":
        return op("<", left, 709)  # a little higher, a double overflows
    if operator == "^":
        zero_base = op("and", op("==", left, 0), op(">=", right, 0))
        negative_base = op("and", op("<", left, 0), op("==", right, op("floor", right)))
        return op("or", op(">", left, 0), op("or", zero_base, negative_base))
    return None


def apply(operator: str, operands: Sequence[Tree], steps: Steps) -> Tree:
    """The operation's value, where `domain_test` holds."""
    left, right = operands[0], operands[-1]
    match operator:
        case "min":
            return steps.extreme("<", operands)
        case "max":
            return steps.extreme(">", operands)
        case "round":
            scale = steps.let(op("^", 10, right)) if len(operands) > 1 else ONE
            return _round_half_away_from_zero(left, scale, steps)
        case "neg":
            return op("-", 0, left)
        case "//":
            return op("floor", op("/", left, right))
        case "%":
            return op("-", left, op("*", right, op("floor", op("/", left, right))))
        case "^":
            return when(op("==", right, 0), 1, op("^", left, right))
        case "not":
            return flag(op("==", left, 0))
        case "and" | "or":
            return flag(op(operator, holds(left), holds(right)))
        case "<" | "<=" | ">" | ">=":
            return flag(op(operator, left, right))
    return op(operator, *operands)


def _round_half_away_from_zero(value: Tree, scale: Tree, steps: Steps) -> Tree:
    scaled = op("*", op("abs", value), scale)
    size = steps.let(op("/", op("floor", op("+", scaled, 0.5)), scale))
    return when(op("<", value, 0), op("-", 0, size), size)
