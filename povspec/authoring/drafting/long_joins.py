"""Joins the files that have several rows for a household: rosters and lists of assets."""

from dataclasses import replace

from povspec.authoring.drafting import assets, keys, lifting, rosters
from povspec.authoring.drafting.cells import rows_of
from povspec.authoring.drafting.join_drafts import Households, JoinDraft, doubts_about, free_name
from povspec.authoring.drafting.reading import DataFile
from povspec.authoring.drafting.summaries import LongFile, Summary
from povspec.errors import some


def join_long_files(households: Households, links: dict[LongFile, keys.Link]) -> None:
    """Draft their summaries. Of several files of people, the roster is the one that gives most."""
    of_people = {long: rosters.member_summaries(long) for long in links if rosters.is_roster(long)}
    roster = max(of_people, key=lambda long: (len(of_people[long]), long.file.rows), default=None)
    modules: list[DataFile] = []
    for long in sorted(links, key=lambda long: long is not roster):
        link = links[long]
        join = JoinDraft(long.file, link.names, doubts_about(link))
        if long is roster:
            long, join.modules = _with_schooling(long, [o for o in links if o is not roster])
            modules = [module.file for module in join.modules]
            summaries = rosters.member_summaries(long) if modules else of_people[roster]
            join.remarks += _absent_summaries(summaries)
        else:
            summaries = (
                [] if long in of_people else assets.asset_summaries(long, link.names.values())
            )
        summaries += lifting.lifted(long, link.names.values(), households.names)
        join.summaries = [replace(s, column=households.add(s.column)) for s in summaries]
        if join.summaries:
            households.joins.append(join)
        if long.file not in modules and all(summary.is_lifted for summary in summaries):
            households.unused[long.file.path] = _why_not_summarised(long, link)


def _with_schooling(roster: LongFile, others: list[LongFile]) -> tuple[LongFile, list[JoinDraft]]:
    """The roster with schooling from another file of the same members, if it has none itself."""
    for other in [] if rosters.schooling(roster) else others:
        schooling = rosters.schooling(other)
        if schooling is None or schooling.name in roster.file.names:
            continue
        link = keys.link(roster.file, other.file)
        if link is not None and not keys.repeats(link.right):
            columns = {**roster.file.columns, schooling.name: rows_of(schooling, link.right_rows)}
            module = JoinDraft(other.file, link.names)
            module.rename = {
                name: free_name(name, roster.file.names.plus(*other.file.names.all))
                for name in other.file.columns
                if name in roster.file.names and name not in link.names.values()
            }
            return replace(roster, file=replace(roster.file, columns=columns)), [module]
    return roster, []


def _absent_summaries(summaries: list[Summary]) -> list[str]:
    drafted = {summary.column.name for summary in summaries}
    usual = ("children", "head_sex", "head_age", "head_schooling")
    absent = [name for name in usual if name not in drafted]
    return [f"Found no way to work out {some(absent, 4)}."] if absent else []


def _why_not_summarised(long: LongFile, link: keys.Link) -> str:
    repeats = keys.repeats(link.right)
    if repeats <= (1 - keys.NEARLY_ALL) * long.file.rows:
        return (
            f"CONFIRM: {repeats:,} of its rows repeat the key {some(link.names.values())}. "
            "If it should have one row for each household, mend those and draft again"
        )
    if assets.is_spending(long):
        return "it seems to list consumption or income, which gives the answer away"
    return (
        "it has several rows for a household, and is neither the roster nor a list of assets. "
        "To use it, join it with summaries under columns"
    )
