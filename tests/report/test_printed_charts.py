"""Charts as files: their geometry, their text and their edges."""

import io
import re
import xml.etree.ElementTree as ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.image import imread
from pypdf import PdfReader
from pytest import approx

from povspec.exhibits import Chart, Part, Series
from povspec.report.writers.charts import Printer
from povspec.report.writers.latex import latex_files
from povspec.report.writers.page import lay_out

PAGE = lay_out("", "", [], ["ols"])
BARS = Chart(
    "Bars", "Missed", "", [Series("ols", [10, 40, -20], [0, 1, 2], "bars")], categories=[*"abc"]
)
LONG = "Does any member of the household own a working refrigerator or freezer?".upper()


def svg_of(chart, wide=True):
    return ElementTree.fromstring(Printer.of(PAGE, wide).picture(chart, "svg"))


def texts_of(svg):
    return [text.text.replace("\N{MINUS SIGN}", "-") for text in svg.findall(".//{*}text")]


def corners(path):
    return np.array(re.findall(r"-?[\d.]+", path.get("d")), float).reshape(-1, 2)


def test_bars_run_from_zero_to_their_values_on_the_scale_of_the_ticks():
    svg = svg_of(BARS)
    paths = list(svg.findall(".//{*}path"))
    bars = [corners(path) for path in paths if "fill: #0072b2" in path.get("style")]
    grid = next(corners(path) for path in paths if "#e4e8eb" in path.get("style"))
    texts = texts_of(svg)
    ticks = [float(text) for text in texts[: texts.index("a")]]
    assert ticks == list(range(-20, 41, 10))
    lines_across = grid[: 2 * len(ticks) : 2, 0]
    spans = [np.interp([bar[:, 0].min(), bar[:, 0].max()], lines_across, ticks) for bar in bars]
    assert spans == approx(np.array([[0, 10], [0, 40], [-20, 0]]), abs=0.01)
    assert np.all(np.diff([bar[0, 1] for bar in bars]) > 0)  # the first is at the top


def test_a_narrow_axis_keeps_the_ticks_that_fit_and_zero_among_them():
    series = [Series("", [-0.55, 0.55], [0, 1], "points")]
    chart = Chart("", "", "", series, categories=[LONG, "car"])
    assert texts_of(svg_of(chart))[:5] == ["-1.0", "-0.5", "0.0", "0.5", "1.0"]
    assert texts_of(svg_of(chart, wide=False))[:3] == ["-1.0", "0.0", "1.0"]


def test_a_legend_gives_whole_names_where_they_fit():
    names = ["Cinquième le plus pauvre", "Cinquième le plus riche"]
    chart = Chart("", "", "", [Series(name, [0, 1], [0, n]) for n, name in enumerate(names)])
    assert texts_of(svg_of(chart, wide=False))[-2:] == names


def test_each_chart_has_a_pdf_of_its_own_in_which_text_stays_text():
    labels = [rf"${number}^2 \alpha & <b>Cañete</b>$" for number in range(23)]
    charts = [Chart(f"c{n}", label, "", BARS.series) for n, label in enumerate(labels)]
    files = latex_files(lay_out("", "", [Part("Charts", charts)], ["ols"]))
    for number, label in enumerate(labels):
        body = files[f"figures/c{number}.pdf"]
        (page,) = PdfReader(io.BytesIO(body)).pages
        assert label.replace(" ", "") in page.extract_text().replace(" ", "")
        assert b"/CIDFontType2" in body and b"/Type3" not in body


@pytest.mark.parametrize("wide", [True, False])
@pytest.mark.parametrize("categories", [(), (LONG, "No")])
def test_long_labels_stay_inside_the_picture(wide, categories):
    series = [Series(LONG + name, [1e6, 2e6], [0, 1], "bars") for name in "abcd"]
    chart = Chart("", LONG, LONG, series, categories=categories)
    pixels = imread(io.BytesIO(Printer.of(PAGE, wide).picture(chart, "png")))
    edges = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    assert edges.min() == 1 and pixels.min() == 0


def test_a_users_own_matplotlib_settings_change_nothing():
    plain = Printer.of(PAGE).picture(BARS, "pdf")
    own = {
        "figure.facecolor": "black", "savefig.facecolor": "black", "savefig.bbox": "tight",
        "font.family": "serif", "text.usetex": True, "pdf.fonttype": 3, "lines.linewidth": 9,
    }  # fmt: skip
    with matplotlib.rc_context(own):
        assert Printer.of(PAGE).picture(BARS, "pdf") == plain
