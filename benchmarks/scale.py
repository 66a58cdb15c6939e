"""Time and peak memory at one and ten times each usual size."""

from benchmarks import simulations
from benchmarks.census import write_tool
from benchmarks.measuring import povspec_process, show


def main(folder):
    write_tool(folder)
    tool, out = folder / "tool.json", ["--out", folder / "out"]

    def registry(rows):
        return simulations.write_census(folder / "registry.parquet", rows)

    works = {
        "Whole study, JSON only": (
            41_544,
            lambda n: ["run", simulations.write_survey_spec(folder, n), *out, "--format", "json"],
        ),
        "Census to four indices and both reports": (
            simulations.CENSUS,
            lambda n: ["run", simulations.write_census_spec(folder, n), *out],
        ),
        "With a roster of four a household, to an index and both reports": (
            600_000,
            lambda n: ["run", simulations.write_roster_spec(folder, n), *out],
        ),
        "OLS with `maxr`, five folds and both reports": (
            2_000_000,
            lambda n: ["run", simulations.write_long_survey_spec(folder, n), *out],
        ),
        "`score`, Parquet to Parquet": (
            3_000_000,
            lambda n: ["score", tool, registry(n), "-o", folder / "out.parquet"],
        ),
        "`estimate`": (3_000_000, lambda n: ["estimate", tool, registry(n)]),
    }
    rows = [
        [
            name,
            f"{size:,}",
            *(m for n in (size, 10 * size) for m in povspec_process(*command(n), repeats=1)),
        ]
        for name, (size, command) in works.items()
    ]
    show(["Work", "Households", "Seconds", "GiB", "Seconds at ten times", "GiB at ten times"], rows)
