"""The manual's commands and code run, its links hold, and its generated pages are current."""

import re
import shlex

import pytest

from povspec.authoring.reference import generated
from povspec.language.document import read_document
from support import ROOT, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if "```" in p.read_text()], ids=lambda p: p.name)
@pytest.mark.slow
def test_every_block_runs(page, cli):
    blocks = BLOCK.findall(page.read_text())
    assert 2 * len(blocks) == page.read_text().count("```")
    for language, title, body in blocks:
        if language == "yaml":
            assert not read_document(write(title or "fragment.yaml", body)).faults
        elif title:
            write(title, body)
        elif language == "python":
            exec(body, {})
        else:
            for command in body.replace("\\\n", " ").splitlines():
                program, *arguments = shlex.split(command)
                assert (language, program) == ("sh", "povspec")
                cli(*arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_every_link_holds(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_generated_pages_are_current():
    for name, text in generated().items():
        assert (ROOT / "docs" / name).read_text() == text, "run make reference"
