"""R's files, as r/make.R saved them. The expected cells are those typed in that script."""

import gzip
from pathlib import Path

import pyarrow as pa
import pytest

import povspec
from povspec import PovspecError, limits
from reading import cells, columns, notes_on, opened

FOLDER = Path(__file__).parent / "r"
HOUSEHOLDS = FOLDER / "households.rds"
SMALL = {"id": [1, 2], "town": ["Thiès", "Dakar"]}
CELLS = {
    "id": [1, 2, 3, 4],
    "rooms": [2, None, 5, 1],
    "spend": [10.5, None, None, 2.15],
    "name": ["Bafatá", None, "NA", " 01"],
    "tv": ["yes", "no", None, "yes"],
    "roof": [2, 1, None, 3],
    "size": ["10", "2", "2", None],
    "village": ["V001", "V003", "V003", "V001"],
    "visit": ["2024-03-01", None, "1959-12-31", "2024-02-29"],
    "start": ["2024-03-01 23:30:00", None, "2024-03-01", None],
    "walk": [300, 5400, None, 0],
    "clock": [37800, None, 0, 60],
    "long": [12345678901234567, None, -1, 0],
    "spelt": ["100000", None, "3", "4"],
    "spelt_real": ["1e+05", None, "0.3", "123456"],
    "sorted": [1, 2, 3, 4],
    "water": [1, 2, None, 1],
    "age": [40, None, None, 7],
    "sex": ["M", "F", "F", "M"],
    "scaled": [-1.5, -0.5, 0.5, 1.5],
}


def test_each_kind_of_column():
    assert cells(HOUSEHOLDS, *CELLS) == CELLS


def test_labels():
    read = columns(HOUSEHOLDS, "roof", "water", "sex", "id")
    assert read["roof"].labels == {"1": "Straw", "2": "Tôle", "3": "Tile"}
    assert read["water"].labels == {"1": "Piped", "2": "Well"}
    assert read["water"].question == "Source d'eau"
    assert read["sex"].labels == {"m": "Male", "f": "Female"}
    assert pa.types.is_integer(read["id"].cells.type)


def test_a_list_column_is_a_fault_only_if_used():
    with pytest.raises(PovspecError, match="column members holds lists"):
        cells(HOUSEHOLDS, "members")


@pytest.mark.parametrize(
    "name",
    [
        "bzip2.rds",
        "xz-tibble.rds",
        "plain-data-table.rds",
        "ascii.rds",
        "version-2.rda",
        "latin1.rds",
        "unmarked.rds",
    ],
)
def test_ways_of_saving_and_their_halves(name):
    assert cells(FOLDER / name) == SMALL
    whole = (FOLDER / name).read_bytes()
    for size in (len(whole) // 2, len(whole) - 3):
        Path(name).write_bytes(whole[:size])
        with pytest.raises(PovspecError, match="cut short"):
            cells(name)


def test_zstd():
    with pa.CompressedOutputStream("a.rds", "zstd") as packed:
        packed.write((FOLDER / "plain-data-table.rds").read_bytes())
    assert cells("a.rds") == SMALL


def test_encoding_overrules_only_for_unmarked_text():
    assert cells(FOLDER / "unmarked.rds", encoding="cp1250")["town"][0] == "Thičs"
    assert cells(FOLDER / "latin1.rds", encoding="cp1250") == SMALL


@pytest.mark.parametrize("name", ["workspace.RData", "list.rds"])
def test_one_of_several_data_frames_is_chosen_and_nothing_is_run(name):
    assert cells(FOLDER / name, "id", "age")["age"] == [40, 7, 33]
    assert cells(FOLDER / name, sheet="small") == SMALL
    assert 'data frame "small"' in notes_on(FOLDER / name, sheet="small")
    with pytest.raises(PovspecError, match=r"data frames small, people could be.*sheet: small"):
        cells(FOLDER / name, "id")
    assert not Path("ran").exists()


def test_code_that_r_would_run_on_loading_is_refused():
    with pytest.raises(PovspecError, match=r"only R can read.*saveRDS"):
        opened(FOLDER / "promise.RData")
    assert not Path("ran").exists()


def test_a_file_with_no_table():
    with pytest.raises(PovspecError, match="holds no data frame"):
        opened(FOLDER / "vector.rds")


def test_unpacking_is_limited(monkeypatch):
    with pytest.raises(PovspecError, match="unpacks past the limit"):
        opened(FOLDER / "endless.rds")
    Path("twice.rds").write_bytes(gzip.compress(HOUSEHOLDS.read_bytes()))
    with pytest.raises(PovspecError, match="does not start as R's files do"):
        opened("twice.rds")
    monkeypatch.setattr(limits, "UNPACKED_FREELY", 100)
    monkeypatch.setattr(limits, "UNPACKED_RATIO", 0)
    with pytest.raises(PovspecError, match="limit of 100 bytes"):
        opened(HOUSEHOLDS)


def test_factors_that_number_their_levels_differently_are_not_joined_by_code():
    join = {"path": str(FOLDER / "three-regions.rds"), "key": "region"}
    data = {"path": str(FOLDER / "two-regions.rds"), "join": [join]}
    with pytest.raises(PovspecError, match=r'"North" as code 1, but .* as code 2.*as\.character'):
        povspec.check({"data": data, "models": {"m": "log(y) ~ line, method=ols"}})


def test_a_factor_with_numbers_among_its_levels_never_gives_their_positions():
    assert cells(FOLDER / "top-coded.rds") == {"children": ["0", "3", "5 or more"]}
