"""A study, and the jobs that take one."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sma_cosim import _native
from sma_cosim.arrays import StrPath, _plain
from sma_cosim.errors import InputError, Note, _warn
from sma_cosim.model import Model
from sma_cosim.results import Design, Placement, Result, Run, Sizing


class Study:
    """A structure, its wires, its records and the settings. A study never changes: `replace` gives a new one."""

    _study: _native.Study

    def __init__(self, tables: Mapping[str, Any], *, folder: StrPath = ".", as_published: bool = False) -> None:
        """Builds a study from the tables of a study file. Relative paths in them start from `folder`."""
        given = {key: value for key, value in _plain(tables).items() if value is not None}
        self._study = _native.Study.open(Path(folder).absolute() / "<study>", "", [], given, as_published)
        _warn(self._study.notes(), Note)

    @classmethod
    def open(cls, path: StrPath, changes: Mapping[str, Any] | None = None, *, as_published: bool = False) -> "Study":
        """Reads a study file, makes any `changes` as `replace` does, and fits or loads its law.

        `as_published` lets a law as published be shaken, though it is not safe.
        """
        return cls._of(_native.Study.open(Path(path).absolute(), None, [], _plain(changes or {}), as_published))

    @classmethod
    def _of(cls, native: _native.Study, told: Iterable[str] = ()) -> "Study":
        study = cls.__new__(cls)
        study._study = native
        _warn([note for note in native.notes() if note not in told], Note)
        return study

    def replace(self, changes: Mapping[str, Any]) -> "Study":
        """A copy with these keys replaced, such as `{"wires.count": 3, "records.0.scale_to_pga": "0.4 g"}`.

        `None` removes a key. A `Model`, `Record`, `TensileTest` or `Matrix` can stand for its file.
        """
        return self._of(self._study.replace(_plain(changes)), self._study.notes())

    def __getitem__(self, key: str) -> Any:
        """The value of a key as it is written in the study, such as `study["wires.length"]`."""
        if key not in self:
            raise KeyError(key)
        return self._study.get(key)

    def __contains__(self, key: str) -> bool:
        return self._study.get(key) is not None

    @property
    def text(self) -> str:
        """The study as TOML."""
        return self._study.text()

    @property
    def models(self) -> list[Model]:
        """Its wire law, or each law of an envelope."""
        return [Model(*model) for model in self._study.models()]

    def save(self, path: StrPath) -> None:
        """Writes a study file that runs as this study does. Its arrays and models go in `sma-data` beside it."""
        self._study.save(path)

    def inspect(self) -> Result:
        """What the study was read as."""
        return Result(self._study.inspect())

    def modes(self, count: int = 12) -> Result:
        """The bare structure's lowest modes."""
        if count < 1:
            raise InputError("`count` must be at least 1")
        return Result(self._study.modes(count))

    def run(self, positions: Iterable[int] | None = None, *, histories: bool = False) -> Run:
        """Shakes the study's own layout, or braces of the default size in `positions`. With `[]` it is bare.

        With `histories`, each of the result's `records` has a `history` of every step.
        """
        return Run(self._study.run(_listed(positions), histories))._told()

    def place(self, **keys: Any) -> Placement:
        """Finds the best positions for braces of one size. `keys` replace those of `[place]`, such as `wires=4`."""
        return Placement(self._with("place", keys).place())._told()

    def size(self, **keys: Any) -> Sizing:
        """Finds the least wire that meets the limits. `keys` replace those of `[size]`, such as `drift_limit="1.5 %"`.

        With a list of drift limits, it sizes for the first and gives the mass for each.
        """
        limits = _plain(keys.get("drift_limit"))
        limits = limits if isinstance(limits, list) else []
        keys |= {"drift_limit": limits[0]} if limits else {}
        outcome, sized = self._with("size", keys).size({"drift_limits": limits})
        sizing = Sizing(outcome)
        sizing.study = self._of(sized, self._study.notes())
        return sizing._told()

    def design(self, folder: StrPath) -> Design:
        """Does the main job, and writes the law, its FMU, the figures and the report in `folder`."""
        design = Design(self._study.design(folder))
        design.report(Path(folder) / "report.html")
        return design._told()

    def export(
        self,
        path: StrPath,
        positions: Iterable[int] | None = None,
        *,
        ports: Iterable[int] | None = None,
        case: str | int | None = None,
        record: str | int | None = None,
        name: str | None = None,
        libraries: Iterable[StrPath] = (),
    ) -> Result:
        """Writes the structure as an FMU (.fmu), or with its wires as a system of FMUs (.ssp), as `sma export` does."""
        options = {"ports": _listed(ports), "case": case, "record": record, "name": name, "libraries": list(libraries)}
        return Result(self._study.export(path, _listed(positions), _plain(options)))._told()

    def _with(self, table: str, keys: Mapping[str, Any]) -> _native.Study:
        changes = {f"{table}.{key}": value for key, value in keys.items()}
        changes = {key: value for key, value in changes.items() if value is not None or key in self}
        return self._study.replace(_plain(changes)) if changes else self._study

    def __repr__(self) -> str:
        return repr(self.inspect())

    def _repr_html_(self) -> str | None:
        return self.inspect()._repr_html_()

    def __getstate__(self) -> tuple[Path, str, list[_native.File], bool]:
        return self._study.path(), self.text, self._study.files(), self._study.as_published()

    def __setstate__(self, state: tuple[Path, str, list[_native.File], bool]) -> None:
        path, text, files, as_published = state
        self._study = _native.Study.open(path, text, files, {}, as_published)


def _listed(positions: Iterable[int] | None) -> list[int] | None:
    if positions is None:
        return None
    listed = list(positions)
    if min(listed, default=1) < 0:
        raise InputError(f"there is no position {min(listed)}: positions count from 1")
    return listed
