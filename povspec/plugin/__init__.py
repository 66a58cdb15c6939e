"""All that a plugin imports: `import povspec.plugin as pp`. See docs/plugins.md."""

from povspec.arrays import Floats, Ints
from povspec.errors import PovspecError
from povspec.exhibits import Cell, Chart, Exhibit, Figure, Note, Part, Series, Table
from povspec.files.formats.memory import source_of
from povspec.files.frame import Reader, Request, Source
from povspec.plugin.fit import Coefficients, Fit, Score
from povspec.plugin.hooks import hookimpl
from povspec.plugin.matrix import Feature, Matrix
from povspec.plugin.moments import Moments
from povspec.plugin.options import Count, ModelName, NotNegative, Positive, Share
from povspec.plugin.orientation import direction, order_classes
from povspec.plugin.ranking import Ranking
from povspec.plugin.records import Cutoff, Exporter, Method, Section, Selector
from povspec.plugin.selection import Candidates, Selection
from povspec.questions.question import Question
from povspec.tool.tool import Tool

__all__ = [
    "Candidates", "Cell", "Chart", "Coefficients", "Count", "Cutoff", "Exhibit", "Exporter",
    "Feature", "Figure", "Fit", "Floats", "Ints", "Matrix", "Method", "ModelName", "Moments",
    "NotNegative", "Note", "Part", "Positive", "PovspecError", "Question", "Ranking", "Reader",
    "Request", "Score", "Section", "Selection", "Selector", "Series", "Share", "Source", "Table",
    "Tool", "direction", "hookimpl", "order_classes", "source_of",
]  # fmt: skip
