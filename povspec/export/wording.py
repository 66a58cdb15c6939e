"""The words that the forms share."""

from povspec.questions.question import Question
from povspec.tool.tool import Tool

NOT_LISTED = "something else (cannot be scored)"
OUTPUTS = {
    "score": "Score (higher is better off)",
    "probability": "Probability of being poor",
    "poor": "Selected as poor (1 is yes)",
    "quintile": "Quintile (1 is poorest)",
    "class": "Class",
    "unusual": "Unlike every class (1 is yes)",
}


def title_of(tool: Tool) -> str:
    """A form's title: the survey, a warning if it was simulated, and the tool's name."""
    survey = str(tool.provenance.get("survey", ""))
    if tool.provenance.get("data") == "simulated" and "simulated" not in survey.lower():
        survey += " (simulated data)"
    return f"{survey}: {tool.name}".removeprefix(": ")


def choices_of(question: Question) -> list[str]:
    """The answers offered, with one for "something else", so that nobody must tick a wrong one."""
    return question.answer_names() + ([NOT_LISTED] if question.withheld is None else [])


def hint_of(question: Question) -> str:
    """The help shown under a question: its range, and whether it may be left blank."""
    sentences = []
    if question.kind == "number":
        sentences.append(f"Allowed: {question.allowed}.")
    for code, label in question.own_answers.items():
        sentences.append(f'Enter {code:g} for "{label}".')
    if question.blanks:
        sentences.append("Leave it blank if there is no answer.")
    return " ".join(sentences)
