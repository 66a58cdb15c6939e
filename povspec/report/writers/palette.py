"""One look for each model. The colours are Okabe and Ito's, which colour-blind readers can part."""

from collections.abc import Sequence
from dataclasses import dataclass

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#999933")
_NEUTRAL = ("#22303c", "#8a949c", "#000000", "#b9c0c6")
_MARKERS = "os^DvPX*"
_DASHES = ("-", "--", "-.", ":")


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    dash: str


def model_looks(models: Sequence[str]) -> dict[str, Look]:
    return {
        name: Look(_COLOURS[at % 8], _MARKERS[at % 8], _DASHES[at // 8 % 4])
        for at, name in enumerate(models)
    }


def neutral_look(at: int) -> Look:
    """For whatever is not a model."""
    return Look(_NEUTRAL[at % 4], _MARKERS[at % 8], _DASHES[at % 4])
