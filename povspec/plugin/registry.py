"""Finds plugins by entry point or file. A broken one stops only the specs that need it."""

import hashlib
import importlib.util
import sys
import traceback
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib.metadata import entry_points
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import pluggy

from povspec.errors import PovspecError, one_line, some, unknown
from povspec.files.frame import Reader
from povspec.plugin import hooks
from povspec.plugin.records import Cutoff, Exporter, Format, Method, Section, Selector
from povspec.survey.examples import EXAMPLES

Record = TypeVar("Record", Method, Selector, Cutoff, Reader, Exporter, Section, Format)
Plugin = str | Path | ModuleType

HOOKS: dict[type, str] = {
    Method: "povspec_methods",
    Selector: "povspec_selectors",
    Cutoff: "povspec_cutoffs",
    Reader: "povspec_readers",
    Exporter: "povspec_exporters",
    Section: "povspec_sections",
    Format: "povspec_formats",
}


class Registry:
    """The records of the installed plugins, loaded when first needed, and of those given."""

    def __init__(self, plugins: Iterable[Plugin] = ()) -> None:
        self.broken: dict[str, str] = {}  # why, by plugin
        self.tracebacks: dict[str, str] = {}  # by broken plugin
        self.files: list[Path] = []
        self.module_names: list[str] = []  # of the plugins that were given as modules
        self._records: list[tuple[Any, str]] = []
        self._modules: list[object] = []
        self._waiting = sorted(entry_points(group="povspec"), key=lambda point: point.name)
        for plugin in plugins:
            if isinstance(plugin, ModuleType):
                self.module_names.append(plugin.__name__)
                self._add(plugin.__name__, plugin.__name__, partial(lambda module: module, plugin))
                continue
            path = Path(plugin)
            if not path.is_file():
                raise PovspecError(f"no plugin file {path}")
            if path.resolve() not in self.files:
                self.files.append(path.resolve())
                self._add(path.name, path.name, partial(_import_file, path))

    def _add(self, name: str, source: str, load: Callable[[], Any]) -> None:
        try:
            module = load()
            if module in self._modules:
                return
            self._modules.append(module)
            records = _records_of(module)
        except (Exception, SystemExit) as error:
            label = name if name == source else f"{name} (from {source})"
            self.broken[label] = f"{type(error).__name__}: {one_line(error)}"
            self.tracebacks[label] = traceback.format_exc()
        else:
            self._records += [(record, source) for record in records]

    def _load(self, only: str | None = None) -> None:
        name_of = cache(attrgetter("name"))  # which parses a package's metadata at each call
        for point in [point for point in self._waiting if only in (None, point.name)]:
            self._waiting.remove(point)
            self._add(point.name, name_of(point.dist) if point.dist else point.module, point.load)

    def all(self, kind: type[Record]) -> list[tuple[Record, str]]:
        """Each record of this kind, with the package or file that it comes from."""
        self._load()
        return self._loaded(kind)

    def _loaded(self, kind: type[Record]) -> list[tuple[Record, str]]:
        return [(record, source) for record, source in self._records if isinstance(record, kind)]

    def get(self, kind: type[Record], name: str) -> Record:
        """The record of this kind and name, in any letter case. None, or several, is an error."""
        noun = kind.__name__.lower()
        records = self.all(kind)
        matches = [
            (record, source) for record, source in records if record.name.lower() == name.lower()
        ]
        if not matches:
            absent = unknown(noun, name, sorted(record.name for record, _ in records))
            raise self._not_found(str(absent))
        return _only(matches, f"{noun} {name}")

    def reader(self, path: Path) -> Reader:
        """The reader with the longest fitting suffix. Scoring thus imports no method."""
        if path.name == "example:":
            return EXAMPLES
        for only in ("readers", None):
            self._load(only)
            readers = self._loaded(Reader)
            suffixes = {suffix for reader, _ in readers for suffix in reader.suffixes}
            fitting = [suffix for suffix in suffixes if path.name.lower().endswith(suffix)]
            if fitting:
                suffix = max(fitting, key=len)
                matches = [
                    (reader, source) for reader, source in readers if suffix in reader.suffixes
                ]
                return _only(matches, f"format {suffix}")
        advice = f"Readable: {some(sorted(suffixes), 40)}."
        raise self._not_found(f"{path.name}: unknown file type. {advice}")

    def _not_found(self, fault: str) -> PovspecError:
        """Any broken plugin may be the one that was wanted."""
        error = PovspecError(" ".join([fault, *self.breakages()]))
        return error.with_tracebacks(self.tracebacks.values())

    def restore(self, method: str, state: Any) -> Any:
        """The function behind a saved custom score."""
        restore = self.get(Method, method).restore
        if restore is None:
            raise PovspecError(f"method {method} has no restore, so its tools cannot be loaded")
        return restore(state)

    def breakages(self) -> list[str]:
        """A sentence for each plugin that has failed to load so far."""
        return [f"The plugin {name} is broken: {why}." for name, why in self.broken.items()]

    def problems(self) -> list[str]:
        """Every broken plugin, and every name that two plugins claim."""
        self._load()
        claims: dict[str, list[str]] = {}
        for record, source in self._records:
            claims.setdefault(f"{type(record).__name__} {record.name}".lower(), []).append(source)
        twice = [_clash(what, sources) for what, sources in claims.items() if len(sources) > 1]
        return [*self.breakages(), *twice]


def _records_of(module: object) -> list[Any]:
    """Calls one plugin's hooks. It has a manager to itself, so that a failure is its own."""
    manager = pluggy.PluginManager("povspec")
    manager.add_hookspecs(hooks)
    manager.register(module)
    kinds = {hook: kind for kind, hook in HOOKS.items()}
    records = []
    for hook in manager.get_hookcallers(module) or ():
        if hook.name not in kinds:
            raise unknown("hook", hook.name, kinds)
        # A hook has several results under `specname=`, and pluggy gives the last one first.
        returned = [record for result in reversed(hook()) for record in result]
        if not all(isinstance(record, kinds[hook.name]) for record in returned):
            raise TypeError(f"{hook.name} must return a list of {kinds[hook.name].__name__}")
        records += returned
    if not records:
        raise TypeError("it registers nothing; mark its hook with @pp.hookimpl")
    return records


def _only(matches: list[tuple[Record, str]], what: str) -> Record:
    if len(matches) > 1:
        raise PovspecError(_clash(what, [source for _, source in matches]))
    return matches[0][0]


def _clash(what: str, sources: list[str]) -> str:
    return f"The {what} is registered twice, by {' and '.join(sources)}. Remove or rename one."


def _import_file(path: Path) -> ModuleType:
    name = f"povspec_plugin_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError("a plugin file is Python source, ending in .py")
    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module
    spec.loader.exec_module(module)
    return module
