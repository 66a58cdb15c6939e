"""The ledger: a count of the rows to which each thing happened. Here is every kind of entry."""

from collections import Counter
from collections.abc import Mapping

from povspec.messages import Message, message

Ledger = Counter[Message]

_TEMPLATES = {
    "households": "households read",
    "blank_rows": "blank rows skipped in {file}",
    "note_rows": "rows of notes or totals skipped in {file}",
    "title_rows": "rows above the header skipped in {file}",
    "header_rows": "rows of tags or further headers skipped in {file}",
    "short_rows": "rows of {file} read as leaving out their empty last cells",
    "joined_rows": "rows read from {file}",
    "unmatched_rows": "rows of {file} that match no household",
    "unmatched_households": "households with no row in {file}",
    "members_without_value": "rows of {file} that {summary} passes over, as they have no value",
    "where_false": "rows of {file} left out by where: {test}",
    "where_missing": "rows of {file} left out as {test} meets a blank",
    "lost_households": "whole households of {file} lost, as none of their rows passes where",
    "undefined": "{expression} is undefined, so taken as no answer",
    "refusals": '{column}: "don\'t know" or refused, so taken as no answer',
    "tested_code": 'rows tested for {column} == {code}, which is "{label}"',
    "no_match": "rows searched in vain for {column} == {value}",
    "zero_weight": "households with a weight of zero, which count for nothing",
    "no_welfare": "households left out of rates, accuracy and regressions: welfare is missing",
    "floored": "households with welfare of zero or less: poor, and floored for the log "
    "at the first percentile of positive welfare",
    "no_target": "households left out of the target {target}: it is missing",
    "wave": "wave {wave}: {entry}",
}
# Rows of a file that get no row in the scores, though the user did not ask for that.
UNEXPECTED_LOSSES = {
    "ledger.blank_rows",
    "ledger.note_rows",
    "ledger.header_rows",
    "ledger.lost_households",
}


def entry(kind: str, **values: object) -> Message:
    """The key of a ledger entry of that kind."""
    return message(f"ledger.{kind}", _TEMPLATES[kind], **values)


def in_english(ledger: Mapping[Message, int]) -> dict[str, int]:
    """The counts by sentence, as results.json and the reports have them."""
    return {str(what): rows for what, rows in ledger.items()}
