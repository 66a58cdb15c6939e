"""The names and labels of our XLSForm, shared by the export that writes it and by `score`.

A name follows from one column's name or one answer's code, and from nothing else. So submissions
can still be read after the tool is fitted again. Changing a rule here orphans forms in the field.
"""

import hashlib
import re
import unicodedata

import numpy as np

from povspec.language import words
from povspec.questions.question import Question
from povspec.tool.parts import ToolParts
from povspec.translation import Language

PREFIX = "povspec_"  # of every field that is not an answer
FORM_MARK = f"{PREFIX}form"  # a field that holds the form's id, by which its exports are known
NOT_LISTED = "not_listed"
NO_ANSWER = "null"  # a blank to `score`, to our SQL and to pandas, even in a file that is not known

# What Central adds to each row. Kobo's columns start with an underscore, as no field of ours does.
CENTRAL_COLUMNS = frozenset({
    "SubmissionDate", "KEY", "SubmitterID", "SubmitterName", "AttachmentsPresent",
    "AttachmentsExpected", "Status", "ReviewState", "DeviceID", "Edits", "FormVersion",
})  # fmt: skip
_RESERVED = frozenset({
    *map(str.lower, CENTRAL_COLUMNS), "meta", "instanceid", "instancename", "data", "name",
    "start", "end", "today", "formhub",
})  # fmt: skip
_LONGEST = 40
_JOINER, _RIGHT_TO_LEFT = "\u2060", "\u200f"


def id_column(tool: ToolParts) -> str:
    """The name under which `score` gives the id that the form asks for."""
    name = tool.id or "household_id"
    while words.fold(name) in map(words.fold, tool.by_name):
        name += "_id"
    return name


def field_name(column: str) -> str:
    """A column's name in the form: itself, if XML allows it and no server uses it."""
    is_reserved = column.lower() in _RESERVED or column.lower().startswith(PREFIX)
    if re.fullmatch(r"[A-Za-z]\w*", column, re.ASCII) and not is_reserved:
        return column
    return _hashed(column, "q")


def choice_name(code: str) -> str:
    """An answer's name in the form: its code, with hyphens for spaces, if that is plain ASCII."""
    if words.is_numeral(code):  # XPath cannot read an exponent
        return np.format_float_positional(float(code), trim="-") if "e" in code else code
    is_plain = re.fullmatch(r"[a-z]\w*( \w+)*", code, re.ASCII) and len(code) <= _LONGEST
    if is_plain and code not in (NOT_LISTED, *words.BLANKS):
        return code.replace(" ", "-")
    return _hashed(code, "c")


def _hashed(text: str, letter: str) -> str:
    """The text's ASCII letters and digits, to be read by people, and a hash to tell it apart."""
    slug = "_".join(re.findall(r"[a-z0-9]+", words.unaccented(text)))[:_LONGEST].strip("_")
    if not slug[:1].isalpha() or f"{slug}_".startswith(PREFIX):
        slug = f"{letter}{slug}"
    return f"{slug}_{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def id_label(language: Language) -> str:
    """The question that asks for the id."""
    return language.say("Household id")


def not_listed_label(language: Language) -> str:
    """The choice that spares anyone from ticking a wrong answer.

    A question with withheld answers has no need of it, since it lists "any other answer".
    """
    return language.say("something else (cannot be scored)")


def question_label(tool: ToolParts, question: Question, language: Language) -> str:
    """A question's wording, with its name where another has the same: Kobo heads columns by it."""
    text = question.text_in(language)
    rivals = [
        other
        for other in tool.questions
        if other is not question and (_is_always_asked(other) or not _is_always_asked(question))
    ]
    for other in rivals:
        wordings = [other.name, other.text, *(wording for _, wording in other.translations)]
        if words.fold(text) in map(words.fold, wordings):
            return f"{text} ({question.name})"
    return text


def _is_always_asked(question: Question) -> bool:
    return not question.formula or question.is_one_of


def choice_labels(question: Question, language: Language) -> dict[str, str]:
    """Each choice's label by its name, in the form's order. A number has none."""
    if question.kind == "number":
        return {}
    texts = question.answer_names(language)
    labels = {choice_name(question.answers[at].code): texts[at] for at in question.natural_order}
    if question.withheld is None:
        labels[NOT_LISTED] = not_listed_label(language)
    return labels | {NO_ANSWER: language.say("no answer")}


def escaped(text: str, language: Language) -> str:
    """Text as a label. ODK would read ${...} as a reference, and Markdown and HTML as styles."""
    text = " ".join(text.split())
    # An invisible word joiner breaks up references and tags, and a backslash escapes Markdown.
    text = re.sub(r"\$(?=\{)|<(?=[A-Za-z/!])|instance(?=\()|\](?=\()", rf"\g<0>{_JOINER}", text)
    text = re.sub(r"[\\*#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    # Collect takes a label's direction from its first letter, which may be that of "TV".
    is_reversed = [unicodedata.bidirectional(letter) in ("R", "AL") for letter in text]
    if language.right_to_left and any(is_reversed) and not is_reversed[0]:
        return _RIGHT_TO_LEFT + text
    return text or "-"


def as_compared(text: str) -> str:
    """What a label and the cell or header that a server makes of it have in common."""
    return words.code(re.sub(rf"[\\{_JOINER}{_RIGHT_TO_LEFT}]", "", text))
