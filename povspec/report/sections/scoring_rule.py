"""A model's rule in print: all that a reader needs to score a household as the tool does."""

from collections.abc import Sequence

from povspec.exhibits import Cell, Exhibit, Part, Table, precise
from povspec.phrases import joined, phrase
from povspec.plugin.coding import is_worked_out
from povspec.study.results import ModelResult
from povspec.tool.decision import Curve
from povspec.tool.listing import (
    Entry,
    entries_of,
    exact,
    limit_of,
    limits_by_group,
    values_by_group,
)
from povspec.tool.rule import Additive
from povspec.training.equations import coefficient_sign

_LINKS = {
    "probit": phrase("the standard normal distribution function"),
    "logit": phrase("the logistic function"),
}


def rule_in_words(model: ModelResult) -> str:
    """What the score is, which way it points, and whom it selects."""
    return joined([*_score_sentences(model), *_decision_sentences(model, _reversed_limit(model))])


def rule_in_full(model: ModelResult) -> list[Exhibit]:
    """What each answer adds, taken from the tool's own rule, if that is a sum."""
    if not isinstance(model.tool.rule, Additive):
        return []
    table = _effect_table(model, model.tool.rule)
    if model.tool.decision.points:
        return [table]
    title = phrase("Scoring a household by hand with {model}", model=model.name)
    return [Part(title, [table], folded=True)]


def sum_of_coefficients(model: ModelResult) -> str:
    """What the sum of the coefficients times their terms is, and its relation to the score."""
    sign = coefficient_sign(model.fit.equations)
    if model.tool.decision.points:
        return phrase("is only the fit behind the points, which are what score")
    if not sign:
        return phrase("is not the score")
    if sign > 0:
        return phrase(
            "is the score, {quantity}, so higher is better off", quantity=_quantity(model)
        )
    return phrase("is minus the score, so higher is poorer")


def _quantity(model: ModelResult) -> str:
    """What the score measures, by what its method declares."""
    recipe = model.recipe
    sign = coefficient_sign(model.fit.equations)
    if recipe.saved and not model.tool.decision.points:
        return phrase("that of the saved tool")
    if model.tool.decision.points:
        return phrase("the total of the points, from 0 to 100")
    if recipe.method.typed_formula:
        return phrase("minus the formula as typed") if sign < 0 else phrase("the formula as typed")
    if recipe.method.learns == "welfare" and recipe.target.index:
        return phrase(
            "the predicted score of {index}", index=recipe.target.model or recipe.target.index
        )
    if recipe.method.learns == "welfare" and recipe.target.logged:
        return phrase("predicted log(welfare)")
    if recipe.method.learns == "welfare":
        return phrase("predicted log(welfare / the line {line})", line=model.target)
    if sign < 0:
        return phrase("minus the sum of the coefficients times their terms")
    if recipe.is_index:
        return (
            phrase("the group's index, put on the national scale")
            if recipe.by
            else phrase("the index")
        )
    if isinstance(model.tool.rule, Additive):
        return phrase("the sum of what each answer adds")
    return phrase("the method's own output, which no table can show")


def _score_sentences(model: ModelResult) -> list[str]:
    if not model.tool.decision.classes:
        score = phrase("The score is {quantity}.", quantity=_quantity(model))
        return [score, phrase("Higher is better off.")]
    return [
        phrase("Each class has a total, which is lower the nearer the household is to its centre.")
    ]


def _decision_sentences(model: ModelResult, restated: Sequence[str] = ()) -> list[str]:
    decision = model.tool.decision
    sentences: list[str] = []
    if decision.classes:
        # Printed numbers are rounded, so totals that tie in the tool differ a little by hand.
        sentences.append(
            phrase(
                "A household's class has the lowest total; of totals within 0.000001, it is "
                "the first."
            )
        )
    if decision.classes > 1:
        sentences.append(phrase("The score is the total of class 1 less the lowest of the others."))
        if decision.poor_class:
            sentences.append(phrase("Class 1 is selected."))
    if decision.unusual is not None:
        limit = exact(decision.unusual)
        sentences.append(phrase("It is unusual if its lowest total is above {limit}.", limit=limit))
    if decision.cut is not None:
        limit = _limits(model, 1)
        sentences.append(phrase("A household is selected when its score is {limit}.", limit=limit))
        sentences += restated
    sentences += _quintile_sentences(model)
    if decision.curve:
        sentences.append(_probability_sentence(decision.curve))
    if model.tool.interview:
        sentences.append(
            phrase(
                "That is the full interview. One that stops early has the expected full "
                "score instead."
            )
        )
    return sentences


def _reversed_limit(model: ModelResult) -> list[str]:
    """The cut on the sum of the coefficients, where that sum is minus the score."""
    if model.tool.decision.cut is None or coefficient_sign(model.fit.equations) >= 0:
        return []
    limit = _limits(model, -1)
    if model.recipe.method.typed_formula:
        return [phrase("That is, when the formula is {limit}.", limit=limit)]
    return [phrase("That is, when that sum is {limit}.", limit=limit)]


def _limits(model: ModelResult, sign: int) -> str:
    by_group = limits_by_group(model.tool, sign)
    by = model.tool.decision.cuts.question if model.tool.decision.cuts else ""
    wheres = [
        phrase("{limit} where {question} is {group}", limit=limit, question=by, group=group)
        for group, limit in by_group.items()
    ]
    return joined(wheres, "; ") or limit_of(model.tool.decision, sign)


def _quintile_sentences(model: ModelResult) -> list[str]:
    decision = model.tool.decision
    sentences: list[str] = []
    if decision.quintiles:
        starts = _starts(decision.quintiles)
        sentences.append(phrase("Quintiles 2 to 5 start at scores of {starts}.", starts=starts))
    tables = [values_by_group(table, model.tool) for table in decision.group_quintiles]
    for group in tables[0] if tables else ():
        starts = _starts([table[group] for table in tables])
        sentences.append(
            phrase("Within the group {group}, they start at {starts}.", group=group, starts=starts)
        )
    return sentences


def _starts(scores: Sequence[float]) -> str:
    # Semicolons, since a number may have a decimal comma.
    return joined(map(exact, scores), "; ")


def _probability_sentence(curve: Curve) -> str:
    term = phrase("score")
    if abs(curve.slope) != 1:
        term = phrase("{slope} * score", slope=exact(abs(curve.slope)))
    if curve.intercept:
        index = joined([exact(curve.intercept), "-" if curve.slope < 0 else "+", term])
    else:
        index = "-" + term if curve.slope < 0 else term
    return phrase(
        "The probability of being poor is {link} of ({index}).",
        link=_LINKS[curve.link],
        index=index,
    )


def _effect_table(model: ModelResult, rule: Additive) -> Table:
    """What each answer adds. The note repeats the rule, since a table may be read alone."""
    decision = model.tool.decision
    entries = entries_of(model.tool)
    rows: list[list[Cell]] = []
    for entry in entries:
        for position, (answer, adds) in enumerate(entry.rows):
            rows.append(["" if position else _heading(entry), answer, *map(_cell, adds)])
    if any(total.constant for total in rule.sums):
        rows.append(
            [phrase("Every household"), "", *(_cell(total.constant) for total in rule.sums)]
        )
    note: list[str] = [phrase("Add up what the household's answers add.")]
    if any(entry.condition for entry in entries):
        note.append(
            phrase(
                'A question with "if" counts only where that holds, and one with "times" is '
                "multiplied. Brackets give the multiplier for particular answers."
            )
        )
    if any(effect.shape != "identity" for total in rule.sums for effect in total.effects):
        note.append(phrase("A formula is the scale times the distance from the class's centre."))
    # These effects sum to the score, so the limit on the coefficients' sum would mislead here.
    note += [*_score_sentences(model), *_decision_sentences(model)]
    title = phrase("What each answer adds")
    totals = [phrase("Effect")]
    if decision.points:
        title = phrase("The points scorecard")
        totals = [phrase("Points")]
    elif decision.classes:
        totals = [phrase("Class {number}", number=number + 1) for number in range(decision.classes)]
    return Table(
        title, [phrase("Question"), phrase("Answer"), *totals], rows, joined(note), labels=2
    )


def _heading(entry: Entry) -> str:
    question = entry.question
    name = f"{question.name} = {question.formula}" if is_worked_out(question) else question.name
    return joined([name, entry.condition], ", ") if entry.condition else name


def _cell(adds: float | str) -> Cell:
    # Effects that cancel leave a trace of rounding, which would print as seven digits of noise.
    return adds if isinstance(adds, str) else precise(adds if abs(adds) > 1e-13 else 0)
