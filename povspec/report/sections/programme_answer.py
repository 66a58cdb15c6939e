"""The programmes on the first screen: which cuts the gap most for its cost, and how surely."""

import math

from povspec.exhibits import Cell, Chart, Exhibit, Figure, Headline, Headlines, Note, Table
from povspec.phrases import joined, phrase
from povspec.programmes.records import Costing, Outcome
from povspec.report.sections.brief_words import bars
from povspec.report.sections.programme_figures import columns_of, in_words, name_in
from povspec.study.recommendation import featured_model
from povspec.study.results import Study

_FAR_MORE = 1.25  # times the best option's fall in the gap


def programme_brief(study: Study) -> list[Exhibit]:
    """Which option does most for its cost, any warnings and a chart. Nothing with no programmes."""
    costing = study.programmes
    if costing is None:
        return []
    ranked = by_cost_effectiveness(costing)
    exhibits: list[Exhibit] = []
    if ranked:
        contenders = [each for each in ranked if _can_be_trusted(each)] or ranked
        best = contenders[0]
        exhibits.append(Note(_verdict(contenders), "answer"))
        sentences = [_what_it_does(costing, best), *_its_model_and_line(study, costing, best)]
        sentences += _beside_the_best(best, ranked, contenders)
        exhibits.append(Note(joined([*sentences, *map(str, costing.notes)])))
        if not study.by_target:  # or else the tool's figures lead
            exhibits.append(_headlines(best))
    warnings = [*map(str, costing.warnings)]
    for outcome in costing.options:
        warnings += [
            phrase("Programme {name}: {text}", name=outcome.name, text=warning)
            for warning in outcome.warnings
        ]
    return [*exhibits, *(Note(warning, "warning") for warning in warnings), *_chart(ranked)]


def by_cost_effectiveness(costing: Costing) -> list[Outcome]:
    """The options that cut the gap, from the lowest cost for each point of it."""
    effective = [each for each in costing.options if math.isfinite(each["cost_per_point"].estimate)]
    return sorted(effective, key=lambda each: float(f"{each['cost_per_point'].estimate:.9g}"))


def label_of(outcome: Outcome) -> str:
    """An outcome's name in a table, with a word for a ranking that was not held out."""
    return phrase("{name} (in sample)", name=outcome.name) if outcome.in_sample else outcome.name


def _its_model_and_line(study: Study, costing: Costing, best: Outcome) -> list[str]:
    """Where a reader could take them for others that the first screen names."""
    sentences: list[str] = []
    featured = [featured_model(study, target).name for target in study.by_target]
    if best.terms.rank and featured and best.terms.rank not in featured:
        text = phrase(
            "It ranks households by {model}, so the accuracy above, of {other}, is not its own.",
            model=best.terms.rank,
            other=joined(featured, ", "),
        )
        sentences.append(text)
    if len(study.survey.lines) > 1:
        sentences.append(phrase('These figures are for the line "{line}".', line=costing.line))
    return sentences


def _can_be_trusted(outcome: Outcome) -> bool:
    """Whether its ranking is held out, and it pays enough of the survey's households."""
    return not outcome.in_sample and all(each.id != "programme.few" for each in outcome.warnings)


def _beside_the_best(best: Outcome, ranked: list[Outcome], contenders: list[Outcome]) -> list[str]:
    """A small programme is easily the best for its cost, so name any that does far more."""
    sentences: list[str] = []
    largest = min(contenders, key=lambda each: each["gap"].estimate)
    if largest["gap"].estimate < _FAR_MORE * best["gap"].estimate:
        text = phrase(
            "Programme {name} costs more, and cuts the gap further: by {fall:.1f} points.",
            name=label_of(largest),
            fall=-largest["gap"].estimate,
        )
        sentences.append(text)
    passed_over = [each.name for each in ranked[: ranked.index(best)]]
    if passed_over:
        text = phrase(
            "These look better, but are ranked in sample or rest on few households: {names}.",
            names=joined(passed_over, ", "),
        )
        sentences.append(text)
    return sentences


def _verdict(ranked: list[Outcome]) -> str:
    best = ranked[0]
    if len(ranked) == 1:
        return phrase("Programme {best} reduces poverty.", best=label_of(best))
    names = {"best": label_of(best), "second": label_of(ranked[1])}
    lead = ranked[1]["cost_per_point"] - best["cost_per_point"]
    if lead.low > 1e-9 * best["cost_per_point"].estimate:
        return phrase(
            "For its cost, programme {best} cuts the gap most, clearly ahead of {second}.", **names
        )
    if math.isfinite(lead.low):
        return phrase(
            "For its cost, programme {best} cuts the gap most, but the survey cannot tell it from "
            "{second}.",
            **names,
        )
    return phrase(
        "For its cost, programme {best} cuts the gap most, but its lead over {second} was not "
        "tested.",
        **names,
    )


def _what_it_does(costing: Costing, outcome: Outcome) -> str:
    cost = in_words(outcome[name_in(costing, "cost")].estimate)
    if costing.has_population:
        count = in_words(outcome["households"].estimate)
        pays = phrase("It pays {count} households at a cost of {cost}.", count=count, cost=cost)
    else:
        pays = phrase(
            "It pays {share:.1f}% of households at a cost of {cost} a head of population.",
            share=outcome["percent_of_households"].estimate,
            cost=cost,
        )
    rate, gap, _ = costing.before
    does = phrase(
        "It takes the share of {unit} who are poor from {rate:.1f}% to {new_rate:.1f}%. The gap, "
        "which also counts how far they are under the line, goes from {gap:.1f}% to "
        "{new_gap:.1f}%.",
        unit=_counting_unit(costing),
        rate=rate,
        new_rate=abs(rate + outcome["headcount"].estimate),
        gap=gap,
        new_gap=abs(gap + outcome["gap"].estimate),
    )
    of_the_poor = phrase(
        "Of every 100 poor, it pays {paid:.0f}.", paid=outcome["percent_of_poor"].estimate
    )
    return joined([pays, of_the_poor, does])


def _counting_unit(costing: Costing) -> str:
    return phrase("people") if costing.has_sizes else phrase("households")


def _headlines(outcome: Outcome) -> Headlines:
    paid, to_poor = outcome["percent_of_poor"].figure(0), outcome["to_poor"].figure(0)
    return Headlines(
        [
            Headline(paid, phrase("of every 100 poor are paid")),
            Headline(to_poor, phrase("of every 100 spent reach the poor")),
        ]
    )


def _chart(ranked: list[Outcome]) -> list[Chart]:
    if not ranked:
        return []
    changes = [outcome["gap"] for outcome in ranked]
    falls = [Figure(-change.estimate, 2, -change.high, -change.low) for change in changes]
    note = phrase(
        "From the best value for money to the worst; their costs may differ. Thin lines show the "
        "likely range (95%)."
    )
    chart = Chart(
        phrase("How far each programme cuts the gap"),
        phrase("Fall in the poverty gap (points)"),
        "",
        [bars(falls)],
        note,
        categories=[label_of(outcome) for outcome in ranked],
        digits=2,
    )
    return [chart]


def programme_table(study: Study) -> list[Table]:
    """Every option's caseload, cost and effect, with the two bounds."""
    costing = study.programmes
    if costing is None:
        return []
    caseload = columns_of(costing, ["households", "cost", "to_poor"])
    changes = columns_of(costing, ["headcount", "gap"])
    rows: list[list[Cell]] = [
        [
            label_of(outcome),
            *(column.estimate_of(outcome) for column in caseload),
            *(column.of(outcome) for column in changes),
        ]
        for outcome in costing.outcomes
    ]
    note = phrase(
        'Changes are in percentage points, counting {unit}, under the line "{line}". '
        "Ranges are 95% intervals. The last two rows are bounds. Universal pays everyone. Perfect "
        "knows who is poor and pays the poorest first, so it may lift fewer over the line.",
        unit=_counting_unit(costing),
        line=costing.line,
    )
    bound = costing.outcomes[-1].terms
    if any(
        (o.terms.budget, o.terms.transfer) != (bound.budget, bound.transfer)
        for o in costing.options
    ):
        note += " " + phrase("Some options have another budget or transfer than the bounds have.")
    header = [phrase("Programme"), *(column.title for column in (*caseload, *changes))]
    return [Table(phrase("Programmes compared"), header, rows, note)]
