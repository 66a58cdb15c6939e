"""The reader's questions, under which a report's sections are gathered by their `place`."""

from povspec.phrases import phrase

_DETAIL = 50  # the place at which findings end
_MOST_OPEN = 5  # sections, with the first screen
_FIRST_PLACES = {
    1: phrase("How many to select, and at what cost?"),
    10: phrase("How well are the poor found?"),
    30: phrase("How do households differ?"),
    40: phrase("Does it hold on other surveys?"),
    _DETAIL: phrase("What is in each tool?"),
    70: phrase("Can it measure poverty rates?"),
    75: phrase("What else was found?"),
    90: phrase("Where do the figures come from?"),
}


def question_at(place: int) -> str:
    """The question that a section at this place helps to answer. The first screen has none."""
    passed = [question for first, question in _FIRST_PLACES.items() if first <= place]
    return passed[-1] if passed else ""


def is_folded(place: int, sections_before: int) -> bool:
    """Whether a section starts closed on screen, as all do but the first few findings."""
    return sections_before > 0 and (place >= _DETAIL or sections_before >= _MOST_OPEN)
