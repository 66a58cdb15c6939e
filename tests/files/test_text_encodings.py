"""A few accented words among many numbers still show their encoding."""

import pytest

from povspec.language.encoding import encoding_of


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
