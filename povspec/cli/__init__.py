"""The command line: arguments in, one API call, text out. Heavy imports wait for their command."""

import atexit
import gc
import io
import sys

import typer

from povspec.cli import authoring, fitting, tools
from povspec.errors import PovspecError, printable

app = typer.Typer(
    help="Find poor households: fit, validate and compare targeting tools, then use them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    fitting.run, fitting.fit, fitting.check, authoring.init,
    tools.score, tools.estimate, tools.export,
    authoring.methods, authoring.examples, authoring.schema, authoring.new_plugin,
):  # fmt: skip
    app.command()(command)


def _version(wanted: bool) -> None:
    if wanted:
        from povspec.resources import release

        print(f"povspec {release()}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_version, help="Show the version."),
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a narrow console must not stop a run
    atexit.register(gc.freeze)  # or leaving takes a quarter of a second to sweep the libraries
    try:
        app(arguments, prog_name="povspec")
    except PovspecError as error:
        for fault in error.faults:
            print(printable(fault, "\n"), file=sys.stderr)
        sys.exit(2)
