"""Every line of a text table ends up as a household, a counted skip or a fault."""

import bz2
import csv
import gzip
import io
import lzma
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

import povspec
from povspec import limits
from povspec.files.formats import blocks
from povspec.files.formats.delimited import open_delimited
from povspec.files.frame import Request
from povspec.language.spec import File
from support import fit, write


def read(path, words=(), **options):
    """The header, the rows as text, and the ledger by kind."""
    source = open_delimited(Request(Path(path), File(path=str(path), **options), frozenset(words)))
    rows, ledger = [], {}
    for part in source.parts(source.names.all):
        frame = part()
        columns = [column.cells.to_pylist() for column in frame.columns.values()]
        rows += map(list, zip(*columns, strict=True))
        for entry, count in frame.ledger.items():
            kind = entry.id.removeprefix("ledger.")
            ledger[kind] = ledger.get(kind, 0) + count
    return list(source.names.all), rows, ledger


def lines(rows, separator=","):
    return "".join(separator.join(row) + "\r\n" for row in rows)


NAMES = ["id", "y", "address", "tv", "note"]


def forty(column, opening, closing):
    rows = [[str(i), str(37 * i % 200), "Main road", str(i % 2), "seen"] for i in range(40)]
    rows[9][column], rows[29][column] = opening, closing
    return rows


@pytest.mark.parametrize("block", [100_000, 300])
@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("column", [0, 2, 4])
@pytest.mark.parametrize("closing", ['12" pipe', "no quote", '"Blue" gate'])
def test_stray_quotes_are_text(column, separator, closing, block, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK", block)
    rows = forty(column, '"Blue gate', closing)
    assert read(write("hh.tab", lines([NAMES, *rows], separator))) == (NAMES, rows, {})


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize(("opening", "closing"), [(0, 0), (2, 2), (4, 4), (2, 4), (4, 2)])
def test_stray_quotes_that_pair_up_are_refused_at_their_row(opening, closing, separator):
    rows = forty(opening, '"Blue gate', "pipe")
    rows[29][closing] = 'pipe of 12"'
    with pytest.raises(povspec.PovspecError, match=r"hh\.csv, row 11: a quote opens"):
        read(write("hh.csv", lines([NAMES, *rows], separator)))


@pytest.mark.parametrize("closing", ['12" pipe', 'pipe of 12"'])
def test_an_export_of_survey_solutions_is_never_quoted(closing):
    rows = forty(2, '"Blue gate, north; left', closing)
    rows[3][2:] = ['"Rose', "1", 'house"']
    rows[4][1] = "1.125"
    with zipfile.ZipFile("export.zip", "w") as archive:
        archive.writestr("hh.tab", lines([NAMES, *rows], "\t").encode("utf-8-sig"))
        archive.writestr("hh.do", "insheet using hh.tab")
        archive.writestr("export__readme.txt", "Exported data")
    assert read("export.zip") == (NAMES, rows, {})
    results = fit("poor ~ tv, method=lpm", "export.zip", welfare="y", line=2)
    assert results["lines"]["poor"]["rate"]["estimate"] == 5  # the 0 and the 1.125


@pytest.mark.parametrize("block", [100_000, 90])
def test_cells_of_several_lines(block, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK", block)
    cell = 'Lot 4, block 2,\nBlue "gate", north, left,\n\nKayes'
    quoted = '"' + cell.replace('"', '""') + '"'
    text = lines([NAMES, *forty(2, quoted, quoted)])
    assert read(write("hh.csv", text))[1] == forty(2, cell, cell)


def test_a_line_break_in_the_header():
    write("hh.csv", 'Round 2\n"Rooms\r\n(number)",y\n1,50\n2,x\n')
    assert read("hh.csv") == (["Rooms (number)", "y"], [["1", "50"], ["2", "x"]], {"title_rows": 1})
    with pytest.raises(povspec.PovspecError, match="row 4, column y"):
        fit("log(y) ~ `Rooms (number)`, method=ols", "hh.csv")


ROWS = [["Kayes", "50", "1"], ["Gao", "70", "0"], ["#3", "90", "0"], ["Gao", "20", "1"]]


@pytest.mark.parametrize("tags", ["#adm1+name,#value +usd,#indicator", "#adm1,,", "#adm1,#value"])
def test_a_row_of_tags_is_no_household(tags):
    _, rows, ledger = read(write("hh.csv", f"region,y,tv\n{tags}\n" + lines(ROWS)))
    assert (rows, ledger) == (ROWS, {"header_rows": 1})


@pytest.mark.parametrize("units", ["name,USD,yes=1", ",-,-"])
def test_a_row_of_units_is_no_household_but_one_of_refusals_is(units):
    _, rows, ledger = read(write("hh.csv", f"region,y,tv\n{units}\n" + lines(ROWS)))
    assert (rows, ledger) == (ROWS, {"header_rows": 1})
    assert len(read(write("hh.csv", "region,y,tv\nGao,refused,dk\n" + lines(ROWS)))[1]) == 5


def test_a_null_character_and_a_rule():
    rows = [["Ka\0yes", "50", "1"], *ROWS * 9]
    _, found, ledger = read(write("hh.csv", "region,y,tv\n" + lines(rows) + "=====\n"))
    assert (found, ledger) == (rows, {"note_rows": 1})


def test_a_repeated_header_is_no_household():
    _, rows, ledger = read(write("hh.csv", ("region,y,tv\n" + lines(ROWS)) * 2))
    assert (rows, ledger) == (ROWS * 2, {"header_rows": 1})


SHORT = "id,y,roof,tv,note\n1,50,tin,1,moved\n2,80,straw,0\n3,20,tin,1,new roof\n4,70,straw,0,ill\n"


def test_rows_that_leave_out_their_empty_last_cells():
    _, rows, ledger = read(write("hh.csv", SHORT))
    assert (rows[1], ledger) == (["2", "80", "straw", "0", ""], {"short_rows": 1})
    text = "id,y,tv,fan\n1,50,1,0\n2,80,0\n3,20,1,1\n4,70\n5,90,1\n"
    assert [row[2:] for row in read(write("hh.csv", text))[1]] == [
        ["1", "0"], ["0", ""], ["1", "1"], ["", ""], ["1", ""],
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (SHORT + "5,60,tin,1\n6,30,tin,0\n7,40,ti", "row 8: 3 cells .* cut short"),
        (SHORT + '5,60,tin,1,"moved to', "row 6: a quote opens"),
        (SHORT + "5,60,tin,1\n6,30,tin,0\n7,tin,1,ill\n", "row 8: 4 cells .* lost one"),
        (SHORT + "5,60,tin,1\n6,30,tin,0\n7,40,1,ill\n", "row 8: 4 cells .* lost one"),
        (SHORT + "5,60,tin\nsheets,1,ill\n6,30,tin,0\n", "row 7: 3 cells"),
        ("id,y,tv,fan\n1,50,1,0\n2,80,0\n3,20,1,1\n", "row 3: 3 cells .* lost one"),
        (SHORT + "5,60,5,tin,1,\n", "row 6: 6 cells"),
        ("id   y   tv\n 1  50    1\n 2        0\n", "lined up with spaces"),
        ("id   y     tv\n 1  50,5    1\n 2  70,25   0\n", "lined up with spaces"),
    ],
    ids=range(9),
)
def test_rows_that_could_be_misread(text, fault):
    with pytest.raises(povspec.PovspecError, match=fault):
        read(write("hh.txt", text), ["y", "tv"])


def test_single_spaces_are_read_once_named():
    write("hh.txt", 'region y tv\n"Upper East" 50 1\nVolta 70 0\n')
    with pytest.raises(povspec.PovspecError, match='separator: " "'):
        read("hh.txt")
    assert read("hh.txt", separator=" ")[1] == [["Upper East", "50", "1"], ["Volta", "70", "0"]]


PACKERS = {"hh.csv.gz": gzip.compress, "hh.csv.bz2": bz2.compress, "hh.csv.xz": lzma.compress}


@pytest.mark.parametrize("name", PACKERS)
def test_compressed_files(name, monkeypatch):
    Path(name).write_bytes(PACKERS[name](("region,y,tv\n" + lines(ROWS)).encode()))
    assert read(name)[1] == ROWS
    monkeypatch.setattr(limits, "UNPACKED_FREELY", 30)
    monkeypatch.setattr(limits, "UNPACKED_RATIO", 0)
    with pytest.raises(povspec.PovspecError, match="unpacks past the limit of 30 bytes"):
        read(name)


@pytest.mark.parametrize(
    ("encoding", "answers"),
    [
        ("cp1252", "ménage|Thiès|Kédougou|Chaume tressé|Béton"),
        ("cp1252", "región|Lámina|Hormigón|Sí|Teja"),
        ("cp1252", "região|Bafatá|São Tomé|Não sabe|Betão"),
        ("cp1250", "województwo|Łódzkie|Śląskie|Pracujący|Uczeń"),
        ("cp1254", "bölge|Şanlıurfa|Ağrı|İzmir|Diğer"),  # noqa: RUF001
        ("cp1251", "область|Ошская|Чуйская|Шифер|Солома"),
        ("cp1256", "المحافظة|القاهرة|أسيوط|خرسانة|صفيح"),
    ],
    ids=["fr", "es", "pt", "pl", "tr", "ru", "ar"],
)
def test_windows_code_pages(encoding, answers):
    name, *cells = answers.split("|")
    rows = [[str(i), cells[i % 4]] for i in range(12)]
    assert read(write("hh.csv", lines([["id", name], *rows], ";"), encoding))[1] == rows


def test_odd_text_is_read_or_named_but_never_called_damaged():
    chance = random.Random(0)
    pieces = [
        *'",,,;\t\n\n\n #-',
        "\r",
        "\ufeff",
        "a",
        "b c d",
        "1",
        "2",
        "3",
        "1,5",
        "1e999",
        "NA",
    ]
    for _ in range(400):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 30)))
        with suppress(povspec.PovspecError):  # any other exception would be taken for damage
            read(write("hh.csv", chance.choice(["", "a,y\n"]) + text), ["a", "y"])


PIECES = [*'"",;\t|\n #', "\r\n", "é", "ñ", "a", "gate", "Blue ", '12"', "7", "", "Source: ", "'"]


def awkward_table(chance):
    """An id and an amount, in any place among some columns of awkward text."""
    names = ["id", "y", *(f"t{i}" for i in range(chance.randint(1, 4)))]
    chance.shuffle(names)
    rows = []
    for i in range(chance.randint(2, 14)):
        cells = {"id": f"{i + 101:05}", "y": str(chance.randint(1, 900))}
        texts = ("".join(chance.choices(PIECES, k=chance.randint(0, 4))) for _ in names)
        rows.append([cells.get(name, text) for name, text in zip(names, texts, strict=True)])
    return names, rows


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.slow
def test_random_tables_read_back(separator, quoting, monkeypatch):
    chance = random.Random(f"{separator}{quoting}")
    refused = 0
    for _ in range(60):
        monkeypatch.setattr(blocks, "_BLOCK", chance.choice([60, 10_000]))
        names, rows = awkward_table(chance)
        text = io.StringIO()
        end = chance.choice(["\r\n", "\n", "\r"])
        for row in [names, *rows]:
            csv.writer(text, delimiter=separator, quoting=quoting).writerow(row)
            text.seek(text.tell() - 2)
            text.truncate()
            text.write(end)
        encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16"])
        path = write("hh.csv", text.getvalue().removesuffix(chance.choice([end, ""])), encoding)
        try:
            assert read(path, chance.choice([["id", "y"], []])) == (names, rows, {})
        except povspec.PovspecError:
            refused += 1
    assert refused <= 2


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8"), ("\t", "utf-8-sig")])
def test_random_tables_without_quoting_lose_no_household(separator, encoding):
    chance = random.Random(separator)
    refused = 0
    for _ in range(100):
        names, rows = awkward_table(chance)
        unwritable = dict.fromkeys(map(ord, separator + "\r\n"))
        rows = [[cell.translate(unwritable) for cell in row] for row in rows]
        try:
            _, found, _ = read(write("hh.tab", lines([names, *rows], separator), encoding), names)
        except povspec.PovspecError:
            refused += 1
            continue
        # A cell that happens to be in quotes loses them.
        assert [[cell.replace('"', "").strip() for cell in row] for row in found] == [
            [cell.replace('"', "").strip() for cell in row] for row in rows
        ]
    assert refused <= (
        0 if separator == "\t" else 60
    )  # quotes are far denser here than in any survey
