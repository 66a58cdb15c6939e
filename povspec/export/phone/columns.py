"""The columns of the CSV that the phone form saves, and the codes in its cells."""

from collections.abc import Sequence

from povspec.errors import PovspecError
from povspec.files.names import Names
from povspec.questions.answers import UNKNOWN
from povspec.questions.question import Question
from povspec.tool.submissions import naming
from povspec.tool.tool import Tool


def not_listed_code(question: Question) -> str:
    """The code for "something else", which must not be one of the question's own."""
    code = naming.NOT_LISTED
    while question.key.position(code) != UNKNOWN:
        code += "_"
    return code


def refuse_asking_twice(tool: Tool, asked: Sequence[Question], ask: str) -> None:
    """`score` works a question out wherever it can, and would then differ from the form."""
    plan = tool.sources(Names(question.name for question in asked))
    for name in (name.strip() for name in ask.split(",")):
        if name in plan and plan[name] is None:
            raise PovspecError(
                f"the form also asks all that {name} is worked out from, so `povspec score` would "
                f"ignore the answer to it. Leave {name} out of --ask"
            )
