"""A note's stock sentences are kept only where they apply."""

import math

import pytest

from povspec.exhibits import Figure, Part, Table
from povspec.phrases import in_language, joined, phrase
from povspec.plugin.cells import ONE_CLUSTER, SMALL_CELLS
from povspec.report.notes import WEIGHTED, with_true_note
from povspec.translation import language_named, report_language

NOTE = joined([joined([WEIGHTED, phrase("Model")]), ONE_CLUSTER, SMALL_CELLS])


def note_for(cell, has_weights=True):
    part = Part("", [Table("", ["", ""], [["Towns", cell]], NOTE)])
    return with_true_note(part, has_weights=has_weights).exhibits[0].note


@pytest.mark.parametrize(
    ("cell", "ending"),
    [
        (Figure(1.0, low=0.0, high=2.0), ""),
        (Figure(1.0, low=0.0, high=2.0, mark="*"), f" {SMALL_CELLS}"),
        ("*", f" {SMALL_CELLS}"),
        (Figure(1.0, low=math.nan, high=math.nan), f" {ONE_CLUSTER}"),
    ],
)
def test_a_mark_is_explained_only_where_a_cell_has_it(cell, ending):
    assert note_for(cell) == f"Figures are weighted. Model{ending}"


def test_figures_are_not_called_weighted_in_a_survey_without_weights():
    note = note_for(1, has_weights=False)
    assert note == "The survey has no weights. Model"
    assert in_language(note, report_language(language_named("fr"))).endswith(". Modèle")
