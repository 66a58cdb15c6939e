"""A few accented words among many numbers still show their encoding."""

from pathlib import Path

import pytest

from povspec.language.encoding import encoding_of
from reading import cells


@pytest.mark.parametrize("rows", [3, 1000])
@pytest.mark.parametrize(
    ("encoding", "places"),
    [
        ("cp1252", ["Potosí", "Cañete", "Huánuco"]),
        ("cp1252", ["Thiès", "Dakar", "Louga"]),
        ("cp1250", ["Łódzkie", "Śląskie", "Małopolskie"]),
        ("cp1254", ["Şanlıurfa", "Ağrı", "Muş"]),  # noqa: RUF001
        ("cp1251", ["Ошская", "Чуйская", "Бишкек"]),
        ("utf-8", ["Cañete", "Thiès", "Бишкек"]),
        ("utf-16", ["Cañete", "Thiès", "Бишкек"]),
    ],
)
def test_place_names(encoding, places, rows):
    text = "id;place;amount\n" + "".join(f"{n};{places[n % 3]};{37 * n}\n" for n in range(rows))
    stored = text.encode(encoding)
    assert stored.decode(encoding_of(stored)) == text


@pytest.mark.parametrize("options", [{}, {"encoding": "cp1252"}])
def test_a_byte_that_windows_leaves_unassigned_does_not_stop_a_file(options):
    rows = "id,place\n1,Potosí\n2,Cañete\n".encode("cp1252") + b"3,Oruro\x81\n"
    Path("s.csv").write_bytes(rows)
    assert cells("s.csv", **options)["place"][:2] == ["Potosí", "Cañete"]
