"""The brief for a typology: how many types there are, how large each is, and what it is like."""

from povspec.exhibits import Chart, Exhibit, Figure, Note, Portrait, Portraits
from povspec.phrases import phrase
from povspec.report.sections.brief_words import bars
from povspec.report.sections.classes import portraits_of
from povspec.report.sections.glossary import counting_unit, weighting
from povspec.report.sections.profile import traits_of
from povspec.study.class_dimensions import classes_of, questions_in_terms
from povspec.study.results import ModelResult, Study

_MOST_LISTED = 6
_TRAITS_EACH = 3


def typologies(study: Study) -> list[ModelResult]:
    """The models that group households, and have no poverty line to be judged against."""
    return [m for m in study.fitted.values() if m.tool.decision.classes and not m.target]


def type_brief(study: Study) -> list[Exhibit]:
    """A sentence on each typology. The first also has its largest types in words, and a chart."""
    models = typologies(study)
    if not models:
        return []
    first, *others = models
    exhibits: list[Exhibit] = [Note(_how_many(first), "plain" if study.by_target else "answer")]
    if first.tool.decision.classes > 1:
        exhibits.append(_size_chart(study, first))
        if not study.by_target:
            exhibits += _described(study, first)
    return [*exhibits, *(Note(_how_many(model)) for model in others)]


def _how_many(model: ModelResult) -> str:
    if model.tool.decision.classes == 1:
        return phrase('The model "{model}" finds no distinct types of household.', model=model.name)
    return phrase(
        'The model "{model}" sorts households into {count} types, or classes.',
        model=model.name,
        count=model.tool.decision.classes,
    )


def in_a_few_words(study: Study, model: ModelResult) -> list[Portrait]:
    """What each type is like."""
    traits = list(traits_of(study.survey, questions_in_terms(model)))
    return portraits_of(study, model, traits, most=_TRAITS_EACH)


def largest_types(model: ModelResult) -> list[int]:
    """The positions of the types that the brief describes, in order."""
    shares = model.fit.class_shares
    return sorted(sorted(range(len(shares)), key=lambda number: -shares[number])[:_MOST_LISTED])


def _described(study: Study, model: ModelResult) -> list[Exhibit]:
    words = in_a_few_words(study, model)
    items = [words[number] for number in largest_types(model)]
    if len(words) > _MOST_LISTED:
        text = phrase("These are the {count} largest.", count=_MOST_LISTED)
        return [Note(text), Portraits(items)]
    return [Portraits(items)]


def _size_chart(study: Study, model: ModelResult) -> Chart:
    return Chart(
        phrase("How large each type is ({model})", model=model.name),
        phrase("Of every 100 {unit}", unit=counting_unit(study)),
        "",
        [bars([Figure(share) for share in model.fit.class_shares])],
        weighting(study),
        categories=classes_of(model).labels,
        digits=0,
    )
