"""One look for each model. The colours, mostly Okabe and Ito's, suit colour-blind readers."""

from collections.abc import Sequence
from dataclasses import dataclass

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#999933")
_NEUTRAL = ("#22303c", "#8a949c", "#000000", "#b9c0c6")
_MARKERS = "os^DvPX*"
_DASHES = ("-", "--", "-.", ":")


@dataclass(frozen=True)
class Look:
    """How a series is drawn, in matplotlib's notation."""

    colour: str
    marker: str
    dash: str


def model_looks(models: Sequence[str]) -> dict[str, Look]:
    """Each model's look. After eight models the colours repeat, with another dash."""
    return {
        name: Look(_COLOURS[index % 8], _MARKERS[index % 8], _DASHES[index // 8 % 4])
        for index, name in enumerate(models)
    }


def neutral_look(index: int) -> Look:
    """A grey or black look, for a series that is not a model."""
    return Look(_NEUTRAL[index % 4], _MARKERS[index % 8], _DASHES[index % 4])
