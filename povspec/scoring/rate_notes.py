"""What is said beside the table of `povspec estimate`: its assumptions, gaps and cures."""

import pandas as pd

from povspec.exhibits import Note
from povspec.messages import listing
from povspec.phrases import joined, phrase
from povspec.scoring.allowance import CLUSTER, NATIONAL, UNKNOWN
from povspec.scoring.benchmarking import TOO_SMALL, UNKNOWN_NAME
from povspec.scoring.rate_columns import MOST_UNSCORED

_MOST_LISTED = 30
_NOT_FIFTHS = phrase(
    "Compare with the survey's own shares, and not with 20%: households with the same score stay "
    "together."
)


def _groupings(rows: pd.DataFrame) -> str:
    return str(listing((by or phrase("all") for by in dict.fromkeys(rows["by"])), 5))


def how_to_read(table: pd.DataFrame) -> str:
    """The note under the rates."""
    attrs = table.attrs
    sentences: list[str] = [
        phrase("The weighted mean probability over the scored households.")
        if attrs["weighted"]
        else phrase("The unweighted mean probability over the scored households."),
        phrase("It assumes that each group is like the surveyed population, given its answers."),
    ]
    if attrs["has_misfits"]:
        sentences.append(
            phrase(
                "The model clearly misfits some sampled areas, so each one's probabilities are "
                "moved towards the rate of its own surveyed households."
            )
        )
    allowed = table[~table["allowance"].isin([NATIONAL, UNKNOWN])]
    levels = [
        phrase(
            "{groups} (at the level of {level})",
            groups=_groupings(rows),
            level=phrase("cluster") if level == CLUSTER else level,
        )
        for level, rows in allowed.groupby("allowance", sort=False)
    ]
    if levels:
        sentences.append(
            phrase(
                "The intervals allow for how far the survey's places were from that: {levels}.",
                levels=joined(levels, ", "),
            )
        )
    sentences += _about_errors(table)
    if (table["rate"].notna() & table["sampling_se"].isna()).any():
        sentences.append(
            phrase(
                "A group whose scored households are all in one cluster has no interval, since "
                "one cluster cannot show sampling error."
            )
        )
    if attrs["benchmark"]:
        level = attrs["benchmark"]
        sentences.append(phrase("Rates are scaled to the survey's own, by {level}.", level=level))
    if attrs["counts"] != attrs["fitted_on"]:
        sentences.append(
            phrase("The tool's own survey counted people; --size counts people.")
            if attrs["fitted_on"] == "people"
            else phrase("The tool's own survey counted households; --size counts people.")
        )
    return joined(sentences)


def _about_errors(table: pd.DataFrame) -> list[str]:
    """What the bias, the interval and the flag mean, as far as the table has them."""
    sentences = []
    has_intervals = table["low"].notna().any()
    if "bias" in table:
        sentences.append(
            phrase(
                "Bias is how many points too high the tool ran for such households on its own "
                "survey."
            )
        )
    if has_intervals:
        sentences.append(
            phrase("The interval is moved to allow for it.")
            if "bias" in table
            else phrase("The interval is the model's, extended to hold the scaled rate.")
        )
    is_at_an_end = (table["rate"] == table["low"]) | (table["rate"] == table["high"])
    if "bias" in table and (is_at_an_end & (table["bias"] != 0)).any():
        sentences.append(
            phrase(
                "Where a rate is at an end of its interval, the rate less the bias is the better "
                "estimate."
            )
        )
    if "gap" in table:
        sentences.append(phrase("The gap is calibrated to that of the tool's survey."))
    if "gap" in table and "bias" in table:
        sentences.append(phrase("It rests on the rate less the bias."))
    flag = phrase(
        "The CV is the error, with any bias, as a percent of the rate. * Too uncertain to publish: "
        "the CV is over {most:g} or unknown, or over {unscored:.0%} of the group is not scored.",
        most=table.attrs["max_cv"],
        unscored=MOST_UNSCORED,
    )
    return [*sentences, flag]


def cures(table: pd.DataFrame) -> list[Note]:
    """Why some intervals are missing or wide, and what would mend that."""
    notes = []
    unknown = table[(table["allowance"] == UNKNOWN) & table["rate"].notna()]
    if len(unknown):
        text = phrase(
            "No interval for {groups}: this tool does not know how much such groups differ beyond "
            "their answers. Fit it again with survey.cluster, or with their level among "
            "survey.places; the survey needs three or more such places.",
            groups=_groupings(unknown),
        )
        notes.append(Note(text, "warning"))
    if table.attrs["is_partial"]:
        text = phrase(
            "The overall row is not taken as national, since this census lacks places that the "
            "survey sampled: {places}. Add them, or name them as the survey does.",
            places=listing(table.attrs["lacking"], _MOST_LISTED),
        )
        notes.append(Note(text, "warning"))
    elif table["allowance"].iloc[0] != NATIONAL:
        text = phrase(
            "If the data is a sample or census of the whole surveyed population, add --national."
        )
        notes.append(Note(text))
    for reason, places in table.attrs["not_benchmarked"].items():
        notes.append(Note(_not_benchmarked(reason, places, table.attrs["lacking"]), "warning"))
    return notes


def _not_benchmarked(reason: str, labels: list[str], lacking: list[str]) -> str:
    places = listing(labels, _MOST_LISTED)
    if reason == TOO_SMALL:
        return phrase(
            "Not benchmarked, as the survey has too few households there: {places}.", places=places
        )
    if reason == UNKNOWN_NAME:
        return phrase(
            "Not benchmarked, as the survey has no sample under these names: {places}. Check "
            "their spelling.",
            places=places,
        )
    return phrase(
        "Not benchmarked: {places}. The survey's rates there include places that this file lacks: "
        "{lacking}.",
        places=places,
        lacking=listing(lacking, _MOST_LISTED),
    )


def about_shares(table: pd.DataFrame) -> str:
    """The note under the shares of quintiles or classes."""
    sentences = [
        phrase("The weighted percent of the scored households, as the tool places them.")
        if table.attrs["weighted"]
        else phrase("The unweighted percent of the scored households, as the tool places them."),
        phrase(
            "The 95% interval is for sampling error alone. A census has no such error, and a "
            "single cluster cannot show it."
        ),
    ]
    if "quintile_1" in table:
        sentences.append(
            phrase("Quintiles are those of the tool's survey, and quintile 1 is the poorest.")
        )
    if "quintile_1_survey" in table:
        sentences.append(_NOT_FIFTHS)
    if table.attrs["size"]:
        size = table.attrs["size"]
        sentences.append(phrase("Each household counts for its members ({size}).", size=size))
    if table.attrs["defines_poverty"] and "rate" in table:
        sentences.append(
            phrase("The tool's definition of poverty is its own cut, and not the poverty line.")
        )
    return joined(sentences)


def about_group_quintiles(table: pd.DataFrame) -> str:
    """The note under the shares of the quintiles within groups."""
    sentences = [phrase("Each household is ranked among the survey's households of its own group.")]
    if "group_quintile_1_survey" in table:
        sentences.append(phrase("The survey's shares are for the same mix of groups."))
    return joined(sentences)


def uncounted_people(table: pd.DataFrame) -> list[Note]:
    """A warning where the tool's own measure of poverty counted people, and this one does not."""
    attrs = table.attrs
    if not (attrs["defines_poverty"] and attrs["survey_counts"] == "people") or attrs["size"]:
        return []
    text = phrase(
        "These figures count households, and the survey's own measure counts people. To compare "
        "them, name the number of members with --size."
    )
    return [Note(text, "warning")]


def origin(table: pd.DataFrame) -> Note:
    """Which survey the tool came from."""
    warning = phrase("No interval covers any change since the tool's survey.")
    if not table.attrs["survey"]:
        return Note(warning)
    fitted = phrase('The tool was fitted on the survey "{title}".', title=table.attrs["survey"])
    return Note(joined([fitted, warning]))


def gap_notes(gaps: dict[str, list[str]]) -> list[Note]:
    """A warning for each way in which a map and its estimates differ, naming every case."""
    leads = {
        "without_shape": phrase("Areas with no shape, so not on the map"),
        "without_data": phrase("Shapes with no data, left grey"),
        "with_several": phrase("Areas that match more than one shape, each of which is coloured"),
    }
    texts = [
        phrase(
            "{kind} ({count:,}): {names}.",
            kind=leads[kind],
            count=len(names),
            names=", ".join(names),
        )
        for kind, names in gaps.items()
        if names
    ]
    return [Note(text, "warning") for text in texts]
