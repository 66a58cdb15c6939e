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
    survey = str(tool.provenance.get("survey", ""))
    simulated = tool.provenance.get("data") == "simulated" and "simulated" not in survey.lower()
    return f"{survey}{' (simulated data)' * simulated}: {tool.name}".removeprefix(": ")


def choices_of(question: Question) -> list[str]:
    """Its answers, and a way out, so that nobody must tick a wrong one."""
    return question.answer_names() + ([NOT_LISTED] if question.withheld is None else [])


def hint_of(question: Question) -> str:
    sentences = []
    if question.kind == "number":
        sentences.append(f"Allowed: {question.allowed}.")
    if question.blanks:
        sentences.append("Leave it blank if there is no answer.")
    return " ".join(sentences)
