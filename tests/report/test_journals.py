"""Tables and figures as a journal takes them."""

import re
import subprocess
from pathlib import Path

import pytest
from matplotlib.colors import to_hex

import povspec
from povspec import PovspecError
from povspec.exhibits import Chart, Figure, Part, Series, Table, estimate_figure, p_value
from povspec.questions.question import Question
from povspec.report.labels import Labels
from povspec.report.writers.figures import figure_of
from povspec.report.writers.latex import latex_files
from povspec.report.writers.page import lay_out
from povspec.report.writers.palette import model_looks
from povspec.report.writers.typography import with_minus_signs
from support import compile_latex, country, program, write

MINUS = "\N{MINUS SIGN}"
SPEC = {
    "survey": {"weight": "weight", "cluster": "cluster"},
    "welfare": "consumption",
    "lines": {"poor": 1000},
    "derive": {"savings": "1e6 * land"},
    "indicators": {"hhsize": "Household size", "roof": 'Roof & "ceiling"', "tv": "Television"},
    "models": {
        "ols": "poor ~ hhsize + roof + tv + savings, method=ols",
        "probit": "poor ~ hhsize + roof + head_age, method=probit",
        "lpm": "poor ~ tv, method=lpm",
    },
    "validate": {"folds": 2, "bootstrap": 20},
}
PAPER = {
    "table_1": {
        "exhibit": "regressions", "models": ["probit", "ols"], "digits": 2, "stars": True,
        "caption": "Correlates of poverty, 50% sample", "labels": {"ols": "OLS"},
    },
    "figure_1": "roc",
}  # fmt: skip


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The results, and their folder, which has a space and an underscore in its name."""
    out = tmp_path_factory.mktemp("study") / "my out_1"
    results = povspec.run(
        {**SPEC, "report": {"paper": PAPER}}, out, data=country(600), formats="latex"
    )
    assert not results.failures
    return results, out


def output_of(*command):
    command = [program(command[0]), *command[1:]]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def paper_with(files, engine, packages="array,booktabs,graphicx", options="twocolumn"):
    """The text of a paper that inputs these files from another folder."""
    inputs = "".join(f'Text.\\input{{"{Path(file).as_posix()}"}}\n' for file in files)
    write(
        "manuscript/paper.tex",
        f"\\documentclass[{options}]{{article}}\\usepackage{{{packages}}}\n"
        f"\\begin{{document}}{inputs}\\end{{document}}",
    )
    compile_latex("manuscript/paper.tex", engine)
    assert "too large" not in Path("manuscript/paper.log").read_text(errors="replace")
    return output_of("pdftotext", "-layout", "manuscript/paper.pdf", "-")


@pytest.mark.xdist_group("journals")
@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_a_two_column_paper_in_another_folder_takes_our_tables_and_figures(study, engine):
    results, out = study
    files = [
        "paper/table_1",
        "paper/figure_1",
        "tables/overall-accuracy",
        "figures/calibration-held-out",
    ]
    text = paper_with([out / file for file in files], engine)
    size = results.coefficients("ols").set_index("term").loc["hhsize", "estimate"]
    assert f"{MINUS}{-size:.2f}***" in text
    for words in (
        "Correlates of poverty, 50% sample", "Household size", "Adjusted R-squared",
        "Pseudo R-squared", "<0.001", "Poor selected (% of poor)", "Really poor (%)",
    ):  # fmt: skip
        assert words in text
    assert not re.search(r"hhsize|\de-\d|(?<!\S)-\d", text)
    fonts = output_of("pdffonts", "manuscript/paper.pdf")
    assert "TrueType" in fonts
    assert "Type 3" not in fonts


@pytest.mark.xdist_group("journals")
def test_a_short_table_is_one_tabular_of_the_chosen_models(study):
    source = (study[1] / "paper/table_1.tex").read_text()
    assert source.count(r"\begin{tabular}") == 1
    assert r"\begin{table}" in source
    assert "Term & probit & OLS" in source
    assert "lpm" not in source
    assert r"\begin{table*}" in (study[1] / "tables/overall-accuracy.tex").read_text()
    assert "textsuperscript" not in (study[1] / "tables/regressions.tex").read_text()
    page = (study[1] / "paper/table_1.html").read_text(encoding="utf-8")
    assert MINUS in page
    assert "Roof &amp; &#34;ceiling&#34; [Tile]" in page


def test_a_table_longer_than_a_page_goes_into_two_columns_too():
    rows = [[f"row {number}", -number] for number in range(1, 121)]
    page = lay_out("", "", [Part("", [Table("Long", ["Name", "Value"], rows)])])
    source = write("long.tex", latex_files(page)["tables/long.tex"].decode()).resolve()
    text = paper_with([source], "pdflatex", "array,booktabs,longtable")
    assert re.search(rf"row 120 +{MINUS}120", text)


@pytest.mark.xdist_group("journals")
def test_stars_follow_the_p_values(study):
    results, _ = study
    results.write_exhibit("regressions", "t.html", models="probit", stars=True)
    stars = re.findall(r"\d(\**)<br>", Path("t.html").read_text(encoding="utf-8"))
    p_values = results.coefficients("probit")["p"]
    assert list(map(len, stars)) == [
        sum(p < level for level in (0.1, 0.05, 0.01)) for p in p_values
    ]
    assert {"", "***"} <= set(stars)


@pytest.mark.xdist_group("journals")
def test_a_figure_that_the_user_saves_has_truetype_fonts(study):
    study[0].figure("roc").savefig("own.pdf")
    assert b"/CIDFontType2" in Path("own.pdf").read_bytes()
    assert b"/Type3" not in Path("own.pdf").read_bytes()


@pytest.mark.xdist_group("journals")
@pytest.mark.parametrize(
    ("arguments", "options", "fault"),
    [
        (("regressions", "t.pdf"), {}, "a table is written as one of .tex, .html"),
        (("regressions", "my table.tex"), {}, "becomes a LaTeX label"),
        (("regressions", "t.tex"), {"digits": -1}, "digits: .* greater than or equal to 0"),
        (("regressions", "t.tex"), {"labels": {"hhsise": "Size"}}, "Did you mean hhsize"),
        (("overall accuracy", "t.tex"), {"stars": True}, "stars are for coefficients"),
        (("roc", "t.tex"), {"digits": 2}, "is a figure"),
    ],
)
def test_a_choice_that_cannot_be_met_is_a_fault(study, arguments, options, fault):
    with pytest.raises(PovspecError, match=fault):
        study[0].write_exhibit(*arguments, **options)
    assert not list(Path().iterdir())


def test_a_faulty_exhibit_in_a_spec_costs_nothing_else():
    spec = {**SPEC, "models": {"lpm": SPEC["models"]["lpm"]}, "validate": {"folds": 0}}
    paper = {"a": {"exhibit": "regressions", "models": "lmp"}}
    with pytest.raises(PovspecError, match="no model lmp"):
        povspec.check({**spec, "report": {"paper": paper}}, data=country(300))
    paper = {"a": "regresions", "b": "regressions"}
    results = povspec.run({**spec, "report": {"paper": paper}}, "o", data=country(300), formats="")
    assert "Did you mean regressions" in results.failures["report.paper.a"]
    assert sorted(path.name for path in Path("o/paper").iterdir()) == ["b.html", "b.tex"]


def test_every_line_has_its_own_dash_and_marker():
    names = [*"abcdef", "truth", "other"]
    chart = Chart("", "", "", [Series(name, [0, 1], [0, 1], "both") for name in names])
    lines = figure_of(chart, model_looks(names[:6])).axes[0].lines
    assert len({str(line._unscaled_dash_pattern) for line in lines}) == 8
    assert len({line.get_marker() for line in lines}) == 8


def labels_for(**wordings):
    questions = {name: Question(name, "number", text) for name, text in wordings.items()}
    questions["age^2"] = Question("age^2", "number", formula="age^2")
    return Labels(questions, {}, {})


@pytest.mark.parametrize(
    ("term", "label"),
    [
        ("roof[a:b]", "Roof [a:b]"),
        ("roof[Tile]:age", "Roof [Tile] \N{MULTIPLICATION SIGN} Age"),
        ("roof: age (%)", "Roof: age (%)"),
        ("age^2", "Age (squared)"),
        ("age, roof", "Age; Roof"),
        ("age_of_roof", "age_of_roof"),
        ("bare[x]", "bare[x]"),
        ("cow", "Owns (cow)"),
    ],
)
def test_a_terms_label(term, label):
    labels = labels_for(roof="Roof", age="Age", bare="", cow="Owns", pig="Owns")
    assert labels.term(term) == label


def test_an_answer_or_a_footer_that_is_spelled_like_a_variable_is_left_alone():
    labels = labels_for(urban="In a town", p="Price")
    table = Table("", ["Term", "Answer"], [["urban", "urban"], ["p", ""], ["p", 0.5]], footer=1)
    assert labels.applied_to(table).rows == [["In a town", "urban"], ["Price", ""], ["p", 0.5]]
    groups = Chart("", "", "", [], categories=["urban", "rural"])
    items = Chart("", "", "", [], categories=["urban (40%)"])
    assert labels.applied_to(groups).categories == ["urban", "rural"]
    assert labels.applied_to(items).categories == ["In a town (40%)"]


@pytest.mark.parametrize(
    ("figure", "text"),
    [
        (p_value(0.0), "<0.001"),
        (p_value(0.00099), "<0.001"),
        (p_value(0.0314), "0.031"),
        (Figure(3e-7, 4), "<0.0001"),
        (estimate_figure(-2.1e-7, 4e-8, 0.0), "-0.00000021 (0.00000004)"),
        (estimate_figure(-2e-17, 0.02, 1.0), "0.000 (0.020)"),
    ],
)
def test_no_number_has_an_exponent_and_no_p_value_or_error_is_zero(figure, text):
    assert str(figure) == text


def test_only_a_sign_becomes_a_minus():
    assert (
        with_minus_signs("-1 to -2 (-3), 4-5, a-1").replace(MINUS, "m") == "m1 to m2 (m3), 4-5, a-1"
    )


def test_a_chart_that_lists_models_takes_their_labels_and_keeps_their_colours(study):
    axes = study[0].figure("how-many", labels={"ols": "OLS"}).axes[0]
    names = [label.get_text() for label in axes.get_yticklabels()]
    assert "OLS" in names and "ols" not in names and "probit" in names
    assert to_hex(axes.patches[names.index("OLS")].get_facecolor()) == "#0072b2"


@pytest.mark.parametrize(("are_variables", "name"), [(True, "Television"), (False, "tv")])
def test_a_legend_has_labels_only_if_its_series_are_variables(are_variables, name):
    chart = Chart("", "", "", [Series("tv", [0], [0])], series_are_variables=are_variables)
    assert labels_for(tv="Television").applied_to(chart).series[0].name == name
