"""Steps of arithmetic as a JavaScript function of a household's cells."""

from collections.abc import Mapping, Sequence

from povspec.export.printing import Dialect
from povspec.language.tree import Tree

_PATTERNS = {
    "and": "({} && {})", "or": "({} || {})", "ifelse": "({} ? {} : {})", "^": "Math.pow({}, {})",
    **{name: f"Math.{name}({{}})" for name in ("log", "exp", "sqrt", "abs", "floor")},
}  # fmt: skip


def _pick(index: str, values: Sequence[float]) -> str:
    return f"[{', '.join(map(repr, values))}][{index}]"


def _cell(function: str, position: int) -> str:
    return f"cells[{position}].{function}"


_JAVASCRIPT = Dialect(_PATTERNS, name=str, pick=_pick, cell=_cell, number=repr)


def function_of(name: str, steps: Mapping[str, Tree], results: Mapping[str, Tree]) -> str:
    """A function that takes the steps, and returns an object with the results.

    It holds only numbers and names of our own, so no user's text becomes script.
    """
    lines = [f"function {name}(cells) {{"]
    lines += [f"  const {step} = {_JAVASCRIPT.print(tree)};" for step, tree in steps.items()]
    lines.append("  return {")
    lines += [f'    "{key}": {_JAVASCRIPT.print(tree)},' for key, tree in results.items()]
    return "\n".join([*lines, "  };", "}", ""])
