"""Classes carried to another wave, and found again there."""

from dataclasses import replace

import numpy as np

from povspec.arrays import Floats
from povspec.errors import PovspecError
from povspec.exhibits import Cell, Exhibit, Figure, Note, Part, Table
from povspec.sections.breakdown import Grouping, guarded
from povspec.sections.profile import paired_traits
from povspec.study.results import ModelResult, Study, WaveResult
from povspec.survey.survey import Survey
from povspec.validation.bootstrap import Interval, Replicates


def class_waves(study: Study, model: ModelResult, by: Grouping) -> list[Exhibit]:
    shown: list[Exhibit] = []
    for name, wave in model.waves.items():
        if wave.carried is not None:
            later = replace(by, member=np.where(wave.frozen.rows, wave.carried, -1))
            sides = [(study.survey, by, study.replicates()), (wave.survey, later, wave.boot)]
            profiles = Part(f"Profiles in wave {name}", _profiles(model, sides, name), folded=True)
            shown += [_shares(sides, name), *_stability(wave, by, name), profiles]
    return shown


Side = tuple[Survey, Grouping, Replicates]


def _totals(side: Side, values: Floats) -> Floats:
    survey, by, boot = side
    rows = (by.member >= 0) & ~np.isnan(values)
    return boot.take(rows).totals((survey.weight * values)[rows], by.member[rows], len(by.labels))


def _change(then: Floats, now: Floats, digits: int) -> list[Figure]:
    """Two surveys are independent, so their replicates are paired in opposite order."""
    size = min(len(then), len(now))
    now = np.append(now[0], now[1:size][::-1])
    return [Interval(own).figure(digits) for own in (then[:size], now, now - then[:size])]


def _shares(sides: list[Side], wave: str) -> Table:
    totals = [_totals(side, np.ones(len(side[0]))) for side in sides]
    then, now = (100 * own / own.sum(axis=0) for own in totals)
    rows: list[list[Cell]] = [
        [n, *_change(a, b, 1)] for n, a, b in zip(sides[0][1].labels, then, now, strict=True)
    ]
    note = (
        "The same centres, with percentiles taken within each wave. A saved tool keeps the first "
        "survey's percentiles. Ranges are 95% intervals."
    )
    return Table(f"Shares in wave {wave} (%)", ["", "First survey", wave, "Change"], rows, note)


def _profiles(model: ModelResult, sides: list[Side], wave: str) -> list[Exhibit]:
    shown: list[Exhibit] = []
    for pair in paired_traits(sides[0][0], sides[1][0], model.tool.scored):
        means, counts = [], []
        for side, trait in zip(sides, pair, strict=True):
            with np.errstate(invalid="ignore", divide="ignore"):
                mean = _totals(side, trait.values) / _totals(side, 0 * trait.values + 1)
            means.append(100 * mean if trait.is_share else mean)
            counts.append(side[1].counts(~np.isnan(trait.values)))
        digits = pair[0].figure(float(np.nanmax(np.abs(means[0][:, 0])))).digits
        rows: list[list[Cell]] = [
            [label, *(guarded(figure, min(n)) for figure in _change(then, now, digits))]
            for label, then, now, *n in zip(sides[0][1].labels, *means, *counts, strict=True)
        ]
        shown.append(Table(pair[0].label, ["", "First survey", wave, "Change"], rows))
    return shown


def _stability(wave: WaveResult, by: Grouping, name: str) -> list[Exhibit]:
    assert wave.refitted is not None
    try:
        table = wave.refitted()
    except PovspecError as error:
        return [Note(f"The classes could not be fitted on wave {name}: {error}", "warning")]
    kept = 100 * np.diag(table) / table.sum(axis=1).clip(min=1e-300)
    rows: list[list[Cell]] = [
        [label, Figure(100 * carried), Figure(100 * own), Figure(share)]
        for label, carried, own, share in zip(
            by.labels, table.sum(axis=1), table.sum(axis=0), kept, strict=False
        )
    ]
    rows.append(["All", Figure(100), Figure(100), Figure(100 * np.trace(table))])
    header = [
        "",
        "Carried over (%)",
        "Fitted on the wave (%)",
        "In the matching class (% of carried)",
    ]
    note = (
        "Each class is matched with one fitted on the wave itself. A low last column marks an "
        "unstable type."
    )
    return [
        Table(f"Fitted the other way round, on wave {name}", header, rows, note, [len(rows) - 1])
    ]
