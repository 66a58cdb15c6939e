"""Who gains from each programme, by quintile of welfare and by `report.by` group."""

from collections.abc import Callable, Sequence

from povspec.exhibits import Cell, Exhibit, Part, Table
from povspec.phrases import joined, phrase
from povspec.programmes.gains import QUINTILE, Gain
from povspec.programmes.records import Costing, Outcome
from povspec.report.notes import WEIGHTED
from povspec.report.sections.breakdown import ONE_CLUSTER, SMALL_CELLS, protect_small_cell
from povspec.report.sections.programme_answer import label_of
from povspec.validation.bootstrap import Interval


def who_gains(costing: Costing) -> list[Exhibit]:
    """For each grouping, a table of coverage and a table of each group's share of the money."""
    outcomes = [outcome for outcome in costing.outcomes if outcome.gains]
    unit = phrase("people") if costing.has_sizes else phrase("households")
    tables: list[Exhibit] = []
    for grouping in outcomes[0].gains if outcomes else ():
        # Perfect targeting's figures for a small group would tell who in it is poor.
        shown = [each for each in outcomes if grouping == QUINTILE or each.bound != "perfect"]
        targeted = [each for each in shown if each.bound != "universal"]
        title = phrase(
            "Who is paid, by {group} (% of each group's {unit})", group=grouping, unit=unit
        )
        tables += _table(title, targeted, grouping, lambda gain: gain.covered)
        title = phrase("Where the money goes, by {group} (% of transfers)", group=grouping)
        tables += _table(title, shown, grouping, lambda gain: gain.share)
    return [Part(phrase("Who gains"), tables)] if tables else []


def _table(
    title: str, outcomes: Sequence[Outcome], grouping: str, figure_of: Callable[[Gain], Interval]
) -> list[Table]:
    """A row for each group and a column for each outcome; no table if there is no outcome."""
    rows: list[list[Cell]] = []
    for gains in zip(*(outcome.gains[grouping] for outcome in outcomes), strict=True):
        households = gains[0].households
        cells = [protect_small_cell(figure_of(gain).figure(), households) for gain in gains]
        if households:
            rows.append([gains[0].label, *cells])
    header = [grouping, *map(label_of, outcomes)]
    note = joined([WEIGHTED, SMALL_CELLS, ONE_CLUSTER])
    return [Table(title, header, rows, note)] if rows else []
