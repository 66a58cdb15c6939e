"""The appeal sheet."""

import hashlib
import html
import re
from decimal import Decimal
from pathlib import Path

import pytest
from pytest import approx

import povspec
from registries import by_eye, lined_up, registry
from stopping_tools import case, left_unasked, questions_of, questions_reached, scored
from support import DESIGN, country, fit, write

DATA = country(400)
LINE = "poor ~ hhsize + tv + roof"


def text_of(page):
    body = re.sub(r"<[^>]*>|[\u2066\u2069]", " ", page.partition("<body>")[2])
    return " ".join(html.unescape(body).split())


def sheet(data, household, **options):
    return text_of(povspec.explain(by_eye(), data, household=household, **options))


def points_in(page):
    """The points of each row that has any, and last the total."""
    cells = re.findall(r'<td class="points"[^>]*><span dir="ltr">([^<]+)', page)
    return [Decimal(cell.replace(",", ".")) for cell in cells]


def test_the_sheet_has_the_answers_points_cut_margin_and_hash(cli):
    by_eye().save("tool.json")
    write("tool.json", Path("tool.json").read_text() + "\n")
    registry([3, 7], 1).assign(hhid=["<b>007", "other"]).to_csv("in.csv", index=False)
    cli("explain", "tool.json", "in.csv", "--household", "<b>007", "-o", "sheet.html")
    page = Path("sheet.html").read_text(encoding="utf-8")
    said = text_of(page)
    assert "Household <b>007" in said
    assert "1. How many rooms? 3 30 2. Is there a television? yes 4 Total 34" in said
    assert "Not selected Cut-off: total below 30 Margin: 4 above the cut-off" in said
    assert hashlib.sha256(Path("tool.json").read_bytes()).hexdigest() in said
    assert "other" not in page
    assert by_eye().fingerprint in sheet(registry([3]), "A", cut=35)
    assert "Margin: exactly at the cut-off" in sheet(registry([3]), "A")


@pytest.mark.parametrize(
    "line",
    [
        LINE + " + head_age + head_age^2 + tv:urban + crowding, method=probit",
        LINE + ", method=ols, by=urban",
        LINE + ", method=pmt, card=true",
        LINE + ", method=cluster, k=3",
        "~ tv + fan + hhsize, method=pca",
    ],
)
def test_the_points_add_up_as_printed_to_the_lists_score(line):
    tool = fit(line, DATA, **DESIGN, derive={"crowding": "hhsize / (earners + 1)"}).tool
    for row in povspec.score(tool, DATA)[::80].to_dict("records"):
        page = povspec.explain(tool, DATA, household=row["hhid"])
        *points, total = points_in(page)
        assert sum(points) == total
        assert float(total) == approx(row["score"], abs=0.005)
        said = text_of(page)
        if "poor" in row:
            assert ("Selected as poor" in said) == ("below the cut" in said) == row["poor"]
        else:
            assert f"Decision: Quintile {row['quintile']}" in said
        assert "^" not in said
        assert ("Points together with answer" in said) == ("urban" in line)


def test_a_near_miss_shows_enough_decimals():
    said = sheet(registry([3]), "A", cut=30.000004)
    assert "Total 30.000000" in said
    assert "0.000004 below the cut-off" in said


def test_under_a_quota_the_sheet_agrees_with_the_list():
    data = registry([1, 2, 2, 2, 3, 8], region=[*"nnnnns"])
    winners = {*lined_up(data[:5], seed=3)["hhid"][:2], "F"}
    for household in data["hhid"]:
        said = sheet(data, household, households=2, quota_by="region", seed=3)
        assert ("Selected as poor" in said) == (household in winners)
        assert ("It gave a place to 1 of 3" in said) == (household in "BCD")
        assert ("total 20 or less" in said) == ("Group: n." in said) == (household != "F")


def test_an_unscored_household_gets_its_reason():
    data = registry([1, 3, 77], [None, None, 0])
    settled, undecided, refused = (sheet(data, household, cut=32) for household in "ABC")
    assert "Selected as poor Total: from 10 to 14" in settled
    assert '"Is there a television?": no answer, but every possible answer gives' in settled
    assert "No decision" in undecided
    assert '"77" (cannot be scored)' in refused
    assert "No decision" in refused


@pytest.mark.parametrize("options", [{}, {"households": 1}])
@pytest.mark.parametrize("household", "AB")
def test_hidden_points_leave_no_trace(household, options):
    data = registry([7, 6], [1, None])
    page = povspec.explain(by_eye(), data, household=household, hide_points=True, **options)
    body = text_of(page).replace(by_eye().fingerprint, "").replace("SHA-256", "")
    assert not re.search(r"\d\d|Points|Total|Cut-off|Margin", body)
    assert "How many rooms?" in body
    assert re.search("Selected as poor|Not selected", body)


def test_a_tool_that_is_not_additive_gives_answers_and_the_decision():
    tool = fit(LINE + ", method=boost", DATA, **DESIGN).tool
    page = povspec.explain(tool, DATA, household=1)
    assert not points_in(page)
    assert DATA["roof"][0] in page
    assert ("Selected as poor" in page) == tool.score(DATA)["poor"][0]


@pytest.mark.parametrize(
    ("ids", "fault"),
    [(["a", "B"], 'no household has hhid "A"'), (["A", "A "], "row 1, the data, row 2")],
)
def test_an_absent_or_repeated_id_is_a_fault(ids, fault):
    with pytest.raises(povspec.PovspecError, match=fault):
        povspec.explain(by_eye(), registry([1, 2]).assign(hhid=ids), "a.html", household="A")
    assert not Path("a.html").exists()


@pytest.mark.parametrize("language", ["es", "ar.po"])
def test_the_sheet_prints_on_one_page_in_any_direction(browser, language):
    write("ar.po", 'msgid "Household"\nmsgstr "الأسرة"\n')
    tool = fit(LINE + " + fan + bank + head_age + land, method=ols, by=urban", DATA, **DESIGN).tool
    povspec.explain(tool, DATA, "sheet.html", household=3, quota=0.2, language=language)
    browser.goto(Path("sheet.html").resolve().as_uri())
    assert browser.evaluate("document.dir") == ("ltr" if language == "es" else "rtl")
    assert len(re.findall(rb"/Type\s*/Page\b", browser.pdf(prefer_css_page_size=True))) == 1


def test_a_household_with_a_blank_sees_the_points_of_its_answers():
    said = sheet(registry([2], None), "A")
    assert "1. How many rooms? 2 20 2. Is there a television? no answer" in said
    assert "from 20 to 24" in said


def test_a_lottery_is_named_even_where_the_points_are_hidden():
    said = sheet(registry([2, 2]), "A", households=1, hide_points=True)
    assert "It gave a place to 1 of 2." in said
    assert "20" not in said.partition("SHA-256")[0]


def examples(name):
    """A stopping tool, some households of whom it asked no more than it needs, and their scores."""
    tool, data, _ = case(name)
    scores = scored(tool, data)
    usual = scores[scores["reason"].isna()]
    rows = usual.groupby(["poor", usual["asked"] < tool.interview.asked]).head(1).index
    return tool, data.loc[rows].reset_index(drop=True), scores.loc[rows].reset_index(drop=True)


def numbered_rows(page):
    return page.count('<td class="correction">')


@pytest.mark.parametrize("name", ["pmt", "cards"])
def test_a_stopped_sheet_has_only_what_was_asked_and_still_adds_up(name):
    tool, data, scores = examples(name)
    garbled = left_unasked(tool, data, fills=["tarp"])
    assert len(data) == 4
    for row, reached in questions_reached(tool, scores).items():
        page = povspec.explain(
            tool, garbled, household=data["hhid"][row], accept=list(tool.by_name)
        )
        said, (*points, total) = text_of(page), points_in(page)
        has_stopped = reached < len(questions_of(tool))
        assert numbered_rows(page) == reached
        assert "tarp" not in said
        assert sum(points) == total
        assert float(total) == approx(scores["score"][row], abs=0.005)
        assert ("Expected from the questions not asked" in said) == has_stopped
        assert ("The interview stopped early" in said) == has_stopped
        assert ("Selected as poor" in said) == ("below the cut" in said) == scores["poor"][row]
        cut = float(re.search(r"Cut-off: total (?:below )?(-?[\d.]+)", said)[1])
        own = tool.decision.cuts.values[int(data["urban"][row])]
        assert cut == approx(own, abs=1 if tool.decision.points else 0.005)
        if has_stopped:
            below, limit = re.search(r"stops with a total (below )?(-?[\d.]*\d)", said).groups()
            assert bool(below) == (total < Decimal(limit)) == scores["poor"][row]
        if has_stopped and tool.decision.points:
            pattern = r"add up to (\d+), .* a total (under|over) (\d+)"
            so_far, side, limit = re.search(pattern, said).groups()
            assert int(so_far) == sum(points[:-1])
            assert (int(so_far) < int(limit)) == (side == "under") == scores["poor"][row]


def test_under_another_cut_the_sheet_is_in_full_or_asks_for_the_rest():
    tool, data, scores = examples("pmt")
    row = scores["asked"].idxmin()
    full_score = scored(tool, data, full=True)["score"][row]
    options = {"household": data["hhid"][row], "accept": list(tool.by_name), "cut": full_score}
    page = povspec.explain(tool, data, **options)
    assert numbered_rows(page) == len(questions_of(tool))
    assert float(points_in(page)[-1]) == approx(full_score, abs=0.005)
    assert "stopped" not in page
    page = povspec.explain(tool, left_unasked(tool, data, fills=[""]), **options)
    assert numbered_rows(page) == questions_reached(tool, scores)[row]
    assert "No decision" in page
    assert "The interview stopped early, and this needs the rest of it." in page


def test_a_stopped_sheet_with_hidden_points_has_no_limit():
    tool, data, scores = examples("card")
    household = data["hhid"][scores["asked"].idxmin()]
    options = {"household": household, "accept": list(tool.by_name), "hide_points": True}
    said = text_of(povspec.explain(tool, data, **options))
    assert "The interview stopped early" in said
    assert not re.search("[Tt]otal|Expected", said)
