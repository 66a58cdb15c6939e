"""The whole report is translated: every template is gathered, and no English of ours is left."""

import ast
import json
import re
from pathlib import Path

import pytest

import povspec
from povspec.authoring.translating import messages, report_messages
from povspec.exhibits import Bullets, Chart, Explorer, Headlines, Note, Portraits, Table
from povspec.phrases import PLACEHOLDER
from povspec.report.translating import translated
from povspec.translation import Language, read_catalogue
from support import DESIGN, ROOT, country, exhibits, fit, table


@pytest.mark.parametrize("code", ["fr", "es", "pt"])
def test_each_catalogue_has_every_template_and_no_other(code):
    path = ROOT / "translations" / "report" / f"{code}.po"
    catalogue = read_catalogue(path)
    assert [text for text in report_messages() if not catalogue.get(text)] == []
    assert [text for text in catalogue if text not in report_messages()] == []
    assert "model-translated" in path.read_text(encoding="utf-8")


# Templates that can be gathered

TEMPLATE_ARGUMENTS = {"phrase": [0], "template": [0], "message": [1], "plural": [1, 2]}


def called(node):
    """The name of the function, for `phrase(...)` and for `pp.phrase(...)`."""
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", None) or getattr(node.func, "attr", None)
    return None


def names_in(node):
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def marked_names(tree):
    """The names that hold a `template(...)` or a table of them, or are taken from such a table."""
    marked = set()
    for node in ast.walk(tree):
        is_assignment = isinstance(node, ast.Assign | ast.AnnAssign)
        if is_assignment and "template" in map(called, ast.walk(node)):
            marked |= names_in(node.targets[0] if isinstance(node, ast.Assign) else node.target)
    for node in ast.walk(tree):
        if isinstance(node, ast.For | ast.comprehension) and names_in(node.iter) & marked:
            marked |= names_in(node.target)
    return marked


def ungathered(tree, marked_elsewhere=frozenset()):
    """The lines of the calls whose template is neither a literal nor marked."""
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    imported = {alias.name for node in imports for alias in node.names}
    marked = marked_names(tree) | (imported & marked_elsewhere)

    def is_gathered(argument):
        if isinstance(argument, ast.Subscript):
            return is_gathered(argument.value)
        if isinstance(argument, ast.Name):
            return argument.id in marked
        return isinstance(argument, ast.Constant)

    return [
        node.lineno
        for node in ast.walk(tree)
        for position in TEMPLATE_ARGUMENTS.get(called(node), ())
        if position < len(node.args) and not is_gathered(node.args[position])
    ]


def test_the_search_finds_templates_that_cannot_be_gathered():
    source = """\
KNOWN = {"a": template("A")}
phrase("Literal"), phrase(KNOWN["a"]), message(name, "Literal")
phrase(f"Made {here}")
pp.plural(n, "One", "Many" + more)
message("id", unmarked)
"""
    assert sorted(ungathered(ast.parse(source))) == [3, 4, 5]


def test_every_template_can_be_gathered():
    paths = [*(ROOT / "povspec").rglob("*.py"), *(ROOT / "plugins").rglob("*.py")]
    sources = {path: path.read_text(encoding="utf-8") for path in paths}
    calls = re.compile(rf"\b({'|'.join(TEMPLATE_ARGUMENTS)})\(")
    trees = {path: ast.parse(text) for path, text in sources.items() if calls.search(text)}
    marked = set().union(*map(marked_names, trees.values()))
    found = [
        f"{path.relative_to(ROOT)}:{line}"
        for path, tree in trees.items()
        for line in ungathered(tree, marked)
    ]
    assert not found, "\n".join(found)


# No English left. Each of the user's own words starts with x_, so that none can hide one of ours.

MODELS = {
    "x_ols": "x_line ~ x_hhsize + x_roof + x_tv + x_bank + x_rooms, method=ols, select=maxr(3)",
    "x_terms": "x_line ~ x_roof * x_urban + x_hhsize:x_tv + log(x_hhsize) + x_head_age^2 + x_bank"
    " + x_rare, method=ols, weighted=false",
    "x_lpm": "x_line ~ x_hhsize + x_tv + x_fan, method=lpm, select=stepwise(0.1), by=x_urban",
    "x_probit": "x_line ~ x_hhsize + x_tv + x_fan, method=probit, select=roc(2), cut_by=x_urban",
    "x_logit": "x_line ~ x_hhsize + x_tv + x_fan, method=logit",
    "x_quantile": "x_line ~ x_hhsize + x_roof + x_tv + x_bank + x_rooms, method=quantile,"
    " select=same(x_ols)",
    "x_card": "x_line ~ x_hhsize + x_roof + x_tv + x_bank, method=pmt, select=best(3), card=true",
    "x_stop": "x_line ~ x_hhsize + x_roof + x_tv, method=pmt, stop=0.95",
    "x_area": "x_line ~ x_hhsize + x_tv, method=ols, area=x_region",
    "x_boost": "x_line ~ x_hhsize + x_tv, method=boost",
    "x_fixed": "x_line ~ 10*x_hhsize - 20*x_tv, method=fixed, scale=poorer, cutoff=above(50)",
    "x_saved": 'x_line ~ ., method=saved, tool="x_old.json"',
    "x_pca": "~ x_roof + x_floor + x_tv + x_fan + x_rooms, method=pca, by=x_urban",
    "x_spca": "x_line ~ x_roof + x_tv + x_fan, method=spca, items=2",
    "x_screen": "x_line ~ x_roof + x_tv + x_fan, method=pca, select=screen(2)",
    "x_short": "x_pca ~ x_roof + x_floor + x_tv + x_fan, method=ols, select=maxr(2)",
    "x_cluster": "x_line ~ x_roof + x_tv + x_fan, method=cluster, k=2, select=blind(0.9)",
    "x_khm": "x_line ~ x_roof + x_tv + x_fan, method=khm, k=2",
    "x_mpi": "~ x_no_tv + x_no_bank, method=mpi, k=1/2",
}
OLD_MODEL = "poor ~ x_hhsize + x_tv, method=ols"
EVERY_METHOD = {
    "title": "x_title",
    "survey": {
        "weight": "x_weight", "size": "x_hhsize", "strata": "x_region", "cluster": "x_cluster",
        "population": 3_000_000, "places": ["x_region"],
    },
    "welfare": "x_consumption",
    "lines": {"x_line": 1200},
    "derive": {"x_no_tv": "1 - x_tv", "x_no_bank": "1 - x_bank"},
    "indicators": {"x_hhsize": {"question": "x_how x_many?"}},
    "models": MODELS,
    "validate": {"folds": 2, "bootstrap": 0},
}  # fmt: skip
# Waves and intervals are slow, so the sections that need them have only a few models.
EVERY_SECTION = {
    **EVERY_METHOD,
    "lines": {"x_line": 1200, "x_low": 800},
    "models": {name: MODELS[name] for name in ("x_ols", "x_card", "x_pca", "x_cluster", "x_mpi")},
    "validate": {"folds": 2, "bootstrap": 10},
    "programmes": {
        "transfer": 500,
        "options": {
            "x_ranked": {"rank": "x_card"},
            "x_capped": {"rank": "x_ols", "budget": 1e8},
            "x_rule": {"eligible": "x_children > 2"},
            "x_lottery": {"budget": 1e8},
            "x_places": {"areas": "x_region"},
        },
    },
    "report": {
        "by": ["x_region", "x_bank"],
        "budget": 50,
        "against": {"score": "x_consumption"},
        "outcomes": ["x_minority", "x_head_schooling"],
    },
    "waves": {"x_later": {"welfare": "x_consumption * 1.3", "refit": True}},
}

# What a reader would type is the same in every language: methods, the spec's keys, and files.
AS_TYPED = re.compile(
    "|".join(
        [
            *map(re.escape, [*MODELS.values(), OLD_MODEL]),
            r"\b(tools/)?x_[\w.-]+",
            r"\b(ols|lpm|probit|logit|quantile|pmt|boost|fixed|saved|s?pca|khm|mpi)\b(?=[,)]|$)",
            r"^cluster$|\b(maxr|best|stepwise|roc)$|\bitems=k\b|\b(BPAC|KMO|RS)\b",
            r"=bpac\b|\b(pearson|tau|l1)\b|\bthe data\.$",
            r"\blog\(|\bpovspec\b|\b[0-9a-f]{12,}\b",
        ]
    )
)


def own_households():
    data = country(360)
    data["rare"] = data["walls"].where(data.index > 1, "Glass")
    for name in data.select_dtypes(exclude="number"):
        data[name] = "x_" + data[name].str.replace(" ", "_")
    return data.add_prefix("x_")


def without_letters(template):
    """The template with a dot for each letter outside its placeholders."""
    return re.sub(rf"{PLACEHOLDER.pattern}|[A-Za-z]", lambda m: m[0] if m[1] else "·", template)


def texts_of(exhibit):
    if isinstance(exhibit, Note):
        return [exhibit.text]
    if isinstance(exhibit, Table):
        cells = [str(cell) for row in exhibit.cells() for cell in row]
        return [exhibit.title, *exhibit.columns, *cells, exhibit.note]
    if isinstance(exhibit, Chart):
        names = [*(series.name for series in exhibit.series), *exhibit.categories]
        return [exhibit.title, exhibit.x_label, exhibit.y_label, *names, exhibit.note]
    if isinstance(exhibit, Headlines):
        return [str(text) for item in exhibit.items for text in (item.caption, item.figure)]
    if isinstance(exhibit, Bullets):
        return list(exhibit.items)
    if isinstance(exhibit, Portraits):
        return [text for each in exhibit.items for text in (each.title, *each.traits)]
    if isinstance(exhibit, Explorer):
        shown = [
            each
            for view in exhibit.views
            for each in (
                Note(view.note),
                Headlines([*view.accuracy, *view.costs]),
                view.chart,
                *view.groups,
            )
        ]
        return [exhibit.note, *(text for each in shown for text in texts_of(each))]
    return [exhibit.title, exhibit.question]


@pytest.mark.parametrize("spec", [EVERY_METHOD, EVERY_SECTION], ids=["methods", "sections"])
@pytest.mark.slow
def test_no_english_of_ours_is_left_in_any_exhibit(spec):
    data = own_households()
    fit(OLD_MODEL, data, welfare="x_consumption", line=1200).tool.save("x_old.json")
    results = povspec.run(spec, data=data)
    page = results.page()
    assert not results.failures
    templates = [*messages(), *report_messages()]
    hiding = Language("xx", catalogue={text: without_letters(text) for text in templates})
    leftovers = {}
    for english, hidden in zip(page.walk(), translated(page, hiding).walk(), strict=True):
        for text in texts_of(hidden.exhibit):
            if re.search("[A-Za-z]{2}", AS_TYPED.sub("", text)):
                place = f"{english.kind} {texts_of(english.exhibit)[0][:50]!r}"
                leftovers.setdefault(re.sub(r"·[· ]*·", "…", text), place)
    assert not leftovers, "\n".join(f"{place}: {text}" for text, place in leftovers.items())


# A real language


def small_study(language, out=None):
    spec = {
        "language": language,
        "survey": {key: DESIGN[key] for key in ("weight", "size", "cluster")},
        "welfare": "consumption",
        "lines": {"poor": 1234.5},
        "indicators": {
            "roof": {
                "question": {"en": "Roof", "fr": "Toit"},
                "labels": {
                    "Thatch": {"en": "Thatch", "fr": "Chaume"},
                    "Iron": {"en": "Iron", "fr": "Tôle"},
                    "Tile": {"en": "Tile", "fr": "Tuile"},
                },
            }
        },
        "models": {"ols": "poor ~ hhsize + roof + bank, method=ols"},
        "validate": {"folds": 2, "bootstrap": 0},
    }
    return povspec.run(spec, out, data=country(360), formats="html,latex")


@pytest.mark.slow
def test_a_french_report_has_decimal_commas_and_the_same_files_and_results():
    small_study("en", "en")
    french = small_study("fr", "fr")

    def files(folder):
        return sorted(path.relative_to(folder) for path in Path(folder).rglob("*"))

    def results(folder):
        return json.loads(Path(folder, "results.json").read_text(encoding="utf-8"))

    assert files("fr") == files("en")
    assert results("fr") == results("en")
    assert "1,234.5" in Path("en/report.html").read_text(encoding="utf-8")
    assert "1\N{NO-BREAK SPACE}234,5" in Path("fr/report.html").read_text(encoding="utf-8")
    texts = [text for exhibit in exhibits(french) for text in texts_of(exhibit)]
    assert [
        text for text in texts if re.search(r"(?<![\d.])(?<!quota\()\d+\.\d+(?![\d.])", text)
    ] == []

    terms = [row[0] for row in table(french, "Régressions")]
    assert {"Toit [Chaume]", "Toit [Tôle]", "Toit [Tuile]", "bank[sans réponse]"} <= set(terms)
