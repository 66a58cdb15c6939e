"""How a method wants answers turned into columns, and which columns may be left out."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

from povspec.errors import unknown


@dataclass(frozen=True, kw_only=True)
class Encoding:
    """A yes/no question is always one 0/1 column. The defaults leave the answers as they are.

    Attributes:
        numbers: Their "values"; their weighted "percentiles", from 0 to 1; or a few "bands".
            Each band has a dummy if an ordinal's answers do, and otherwise its mean value.
        ordinals: The "values" of the answers; the same "scale", but with a rare answer taking its
            neighbour's value; the "percentiles" of that scale; or "dummies", like a category.
        dummies: One for "all" the answers; all but the first, which is the "reference"; or
            "all_unless_two", so that a question with two answers does not count twice.
        blanks: The weighted "mean" or "median" of the answers; or a "flag", which is a column of
            its own where enough households are blank, and otherwise the mean.
        drop: "nothing"; or else constants and columns that rest on too few households, with the
            indicators that are "copies" of others, or with the columns that are "collinear".
    """

    numbers: Literal["values", "percentiles", "bands"] = "values"
    ordinals: Literal["values", "scale", "percentiles", "dummies"] = "values"
    dummies: Literal["all", "reference", "all_unless_two"] = "all"
    blanks: Literal["mean", "median", "flag"] = "mean"
    drop: Literal["nothing", "copies", "collinear"] = "nothing"

    def __post_init__(self) -> None:
        for field in fields(self):
            value, allowed = getattr(self, field.name), get_args(field.type)
            if value not in allowed:
                raise unknown(f"encoding of {field.name}", str(value), allowed)


EncodingName = Literal["regression", "bands", "index", "distance", "percentiles", "given"]

ENCODINGS: dict[str, Encoding] = {
    "regression": Encoding(
        ordinals="dummies", dummies="reference", blanks="flag", drop="collinear"
    ),
    "bands": Encoding(numbers="bands", ordinals="dummies", blanks="flag", drop="copies"),
    "index": Encoding(ordinals="scale", dummies="all_unless_two", drop="copies"),
    "distance": Encoding(
        ordinals="scale", dummies="all_unless_two", blanks="median", drop="copies"
    ),
    "percentiles": Encoding(
        numbers="percentiles", ordinals="percentiles", dummies="all_unless_two", drop="copies"
    ),
    "given": Encoding(),
}
