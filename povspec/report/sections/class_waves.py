"""Classes carried to another wave, and found again there."""

from dataclasses import replace

import numpy as np

from povspec.exhibits import Cell, Exhibit, Figure, Note, Part, Table
from povspec.report.sections.breakdown import (
    ONE_CLUSTER,
    Grouping,
    by_rows,
    figures,
    guarded_figures,
)
from povspec.report.sections.profile import Trait, paired_traits
from povspec.study.results import ModelResult, Study, TransferredClasses
from povspec.survey.intervals import Limits, share_limits, symmetric
from povspec.survey.survey import Survey

Side = tuple[Survey, Grouping]


def class_waves(study: Study, model: ModelResult, by: Grouping) -> list[Exhibit]:
    shown: list[Exhibit] = []
    for name, wave in model.waves.items():
        if wave.classes is not None:
            later = replace(by, member=np.where(wave.frozen.rows, wave.classes.member, -1))
            sides = [(study.survey, by), (wave.survey, later)]
            profiles = Part(
                f"Profiles in wave {name}", _profiles(study, model, sides, name), folded=True
            )
            shown += [_shares(study, sides, name), *_stability(wave.classes, by, name), profiles]
    return shown


def _class_shares(survey: Survey, by: Grouping) -> Limits:
    """Each class's percent of the households that have a class."""
    everyone, limits = Grouping("", ["all"], np.zeros(len(survey), int)), []
    for number in range(len(by.labels)):
        share = everyone.estimates(survey, 1.0 * (by.member == number), by.member >= 0)
        limits.append(share_limits(share.mean, share.se, share.sample, binary=True))
    return Limits(*np.hstack([[each.estimate, each.low, each.high] for each in limits])) * 100


def _shares(study: Study, sides: list[Side], wave: str) -> Table:
    then, now = (_class_shares(*side) for side in sides)
    columns = [figures(study, limits) for limits in (then, now, now - then)]
    note = (
        "The same centres, with percentiles taken within each wave. A saved tool keeps the first "
        f"survey's percentiles. Ranges are 95% intervals. {ONE_CLUSTER}"
    )
    header = ["", "First survey", wave, "Change"]
    return Table(f"Shares in wave {wave} (%)", header, by_rows(sides[0][1].labels, *columns), note)


def _class_means(survey: Survey, by: Grouping, trait: Trait) -> Limits:
    """Each class's mean of the trait; in percent if that is a share."""
    means = by.estimates(survey, trait.values)
    if trait.is_share:
        return share_limits(means.mean, means.se, means.sample, binary=True) * 100
    return symmetric(means.mean, means.sample.multiplier * means.se)


def _profiles(study: Study, model: ModelResult, sides: list[Side], wave: str) -> list[Exhibit]:
    shown: list[Exhibit] = [Note(f"Ranges are 95% intervals. {ONE_CLUSTER}")]
    for traits in paired_traits(sides[0][0], sides[1][0], model.tool.scored):
        means, counts, can_show = [], [], []
        for (survey, by), trait in zip(sides, traits, strict=True):
            means.append(_class_means(survey, by, trait))
            counts.append(by.counts(~np.isnan(trait.values)))
            can_show.append(trait.can_show(by, survey.weight))
        (then, now), households = means, np.min(counts, axis=0)
        # A mean that rests on a household or two is withheld, as a cell of one household is.
        households = np.where(np.all(can_show, axis=0), households, households.clip(max=1))
        digits = traits[0].figure(float(np.nanmax(np.abs(then.estimate)))).digits
        columns = [
            guarded_figures(study, limits, households, digits) for limits in (then, now, now - then)
        ]
        rows = by_rows(sides[0][1].labels, *columns)
        shown.append(Table(traits[0].label, ["", "First survey", wave, "Change"], rows))
    return shown


def _stability(classes: TransferredClasses, by: Grouping, name: str) -> list[Exhibit]:
    table = classes.against_refit
    if table is None:
        text = f"The classes could not be fitted on wave {name}: {classes.failure}"
        return [Note(text, "warning")]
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
