"""The words that cards, calculators, forms and sheets share."""

from povspec.errors import PovspecError
from povspec.questions.question import Question
from povspec.tool.tool import Tool
from povspec.translation import Language


def languages_for(tool: Tool, option: str) -> list[Language]:
    """The languages that `--language` lists, or else all of the tool's, with its own first."""
    names = [name.strip() for name in option.split(",") if name.strip()] or tool.languages
    return list({language.code: language for language in map(tool.speaking, names)}.values())


def one_language(tool: Tool, option: str) -> Language:
    """The language that `--language` names, or else the tool's own."""
    if "," in option:
        raise PovspecError(
            f"only the forms can switch among languages. Give --language one of {option}"
        )
    return tool.speaking(option)


def title_of(tool: Tool, language: Language) -> str:
    """A form's title: the survey, a warning if it was simulated, and the tool's name."""
    survey = str(tool.provenance.get("survey", ""))
    if tool.provenance.get("data") == "simulated" and "simulated" not in survey.lower():
        survey = language.say("{survey} (simulated data)", survey=survey)
    return f"{survey}: {tool.name}".removeprefix(": ")


def listed_answers(question: Question, language: Language) -> dict[int, str]:
    """A question's answers in their natural order, each under its position."""
    names = question.answer_names(language)
    return {position: names[position] for position in question.natural_order}


def numbered_answer(position: int, language: Language) -> str:
    """How a formula refers to the question in this position, counting from 0."""
    return language.say("answer {number}", number=position + 1)


def hint_of(question: Question, language: Language) -> str:
    """The help shown under a number: its range, and the codes that are answers of their own."""
    if question.kind != "number":
        return ""
    say = language.say
    sentences = [say("Allowed: {answers}.", answers=question.allowed.in_words(language))]
    for code, label in question.own_answers_in(language).items():
        sentences.append(
            say('Enter {code} for "{label}".', code=language.number(code), label=label)
        )
    return " ".join(sentences)
