"""The rows that ask: the id, the questions and their choices. None can be passed over by chance."""

from functools import partial

from povspec.errors import PovspecError
from povspec.export import wording
from povspec.export.xlsform import xpath
from povspec.export.xlsform.constraints import Constraints
from povspec.export.xlsform.rows import Row, Translator
from povspec.questions.question import Question
from povspec.tool.submissions import naming
from povspec.tool.tool import Tool
from povspec.translation import Language


def id_row(tool: Tool, translator: Translator) -> Row:
    """The household's id, as text so that it keeps its zeros."""
    row = {"type": "text", "name": naming.field_name(naming.id_column(tool)), "required": "yes"}
    return row | translator.cells(label=naming.id_label)


def question_rows(
    tool: Tool, question: Question, constraints: Constraints, translator: Translator
) -> list[Row]:
    """A list, which is required; or a number, with a confirmation for when it is left blank."""
    name = naming.field_name(question.name)
    label = partial(naming.question_label, tool, question)
    row = {"name": name} | translator.cells(label=label, hint=partial(wording.hint_of, question))
    constraint = constraints.test(question)
    if constraint:
        row["constraint"] = constraint
        row |= translator.cells(constraint_message=partial(constraints.message, question))
    if question.kind != "number":
        return [row | {"type": f"select_one {name}", "required": "yes"}]

    def confirm(language: Language) -> str:
        return language.say(
            '"{question}" is blank. Go back and answer it, or confirm that there is no answer.',
            question=label(language),
        )

    confirmation = {
        "type": "acknowledge",
        "name": f"{naming.PREFIX}blank_{name}",
        "required": "yes",
        "relevant": f"string({xpath.answer_to(question.name)}) = ''",
    }
    return [
        row | {"type": "integer" if question.allowed.whole else "decimal"},
        confirmation | translator.cells(label=confirm),
    ]


def choice_rows(question: Question, translator: Translator) -> list[Row]:
    """A question's answers, then "something else" and "no answer"."""
    labels = {each: naming.choice_labels(question, each) for each in translator.languages}
    names = list(labels[translator.languages[0]])
    if names and len({naming.choice_name(a.code) for a in question.answers}) < len(
        question.answers
    ):
        raise PovspecError(
            f"two answers to {question.name} would have one name in the form. Give one of them "
            "another code, with recode under data, and fit again"
        )

    def label(name: str, language: Language) -> str:
        return labels[language][name]

    return [
        {"list_name": naming.field_name(question.name), "name": name}
        | translator.cells(label=partial(label, name))
        for name in names
    ]
