"""Writes the user's names and labels into YAML so that they stay text."""

import json
import re

from povspec.errors import printable


def scalar(text: str) -> str:
    """A text that is safe anywhere, also inside braces. JSON's quoting is YAML's too."""
    is_plain = re.fullmatch(r"-[0-9]+|\w([\w ./()+-]*[\w)])?", text) and text != "null"
    return text if is_plain else json.dumps(printable(text), ensure_ascii=False)


def expression(text: str) -> str:
    """An expression that has a line to itself, in quotes only if YAML needs them."""
    is_plain = re.fullmatch(r"\w.*[\w)\"]", text) and not re.search(r": | #|\s\s", text)
    return text if is_plain and text.isprintable() and text != "null" else scalar(text)


def remarked(line: str, remark: str) -> str:
    """A line with its remark, if it has one."""
    return f"{line}  # {printable(remark)}" if remark else line


def comment(text: str, indent: int = 0) -> str:
    """A line that is only a comment."""
    return f"{' ' * indent}# {printable(text)}"
