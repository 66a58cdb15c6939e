"""A tool whose form is awkward: names that must change, three scripts, labels like codes."""

import warnings
from functools import cache

import numpy as np

import povspec
from submissions import Form
from support import DESIGN, country, fit

# Each hash is from `printf NAME | sha256sum`.
FIELDS = {"hh id": "hh_id_d9dc34cd", "status": "status_073c1634"}
ROOFS = {"Thatch": "茅草", "Iron": "铁皮", "Tile": "*tile* <b>/slate"}
SAID = {
    "roof": {"question": {"en": "Roof/cover: what of?", "fr": "Toit ?", "ar": "السقف؟"}},
    "beds": {
        "question": {"en": "How many rooms have a TV?", "ar": "TV كم غرفة فيها؟"},
        "type": "category",
        "labels": {1: "0", 2: "1", 3: "2", 4: {"en": "3 or more", "fr": "3 ou plus"}},
    },
    "status": {
        "question": "Status",
        "valid": 'status != "married, or as if" or adults >= 2',
    },
    "members": {"question": "How many members?", "range": [1, 20]},
    "children": {"question": "How many children?", "range": [0, 12], "valid": "children < members"},
    "land": {"question": {"en": "How many hectares?", "ar": "كم هكتارا؟"}, "range": [0, 50]},
}
DERIVE = {"adults": "members - children", "score": "land / members"}


def households(size=120, seed=2):
    data = country(size, seed)
    members = data["hhsize"].clip(1, 12)
    children = np.minimum(members // 2, members - 1)
    roof = data["roof"].map(ROOFS).fillna("قش")
    return data[["consumption", "weight", "region", "cluster"]].assign(
        **{"hh id": [f"{row:05}" for row in range(size)]},
        roof=roof.mask(data.index.isin([5, 6]), [f"rare {seed} {row}" for row in range(size)]),
        beds=data["rooms"].fillna(1).clip(1, 4).astype(int),
        status=np.where(
            (members - children >= 2) & (data["tv"] == 1), "married, or as if", "single"
        ),
        members=members,
        children=children,
        land=(data["land"].fillna(0).clip(0, 8) + 1.0001).round(3),
    )


@cache
def tool():
    line = "poor ~ roof + beds + status + members + children + score, method=logit"
    design = DESIGN | {"id": "hh id", "size": "members"}
    (fitted,) = fit(
        line, households(1200, 1), **design, derive=DERIVE, indicators=SAID
    ).tools.values()
    return fitted


def form_of(**options):
    with warnings.catch_warnings(action="ignore", category=povspec.errors.WordingWarning):
        povspec.export_tool(tool(), "xlsform", "form.xlsx", **options)
    return Form("form.xlsx")
