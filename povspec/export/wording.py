"""The words that the forms share."""

from povspec.survey.question import Question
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


def hint_of(question: Question) -> str:
    parts = (
        ["A whole number." if question.count else "A number."] if question.kind == "number" else []
    )
    return " ".join([*parts, "Leave it blank if there is no answer." * question.blanks]).strip()
